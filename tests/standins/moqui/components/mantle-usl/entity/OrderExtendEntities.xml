<?xml version="1.0" encoding="UTF-8"?>
<entities xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:noNamespaceSchemaLocation="http://moqui.org/xsd/entity-definition-3.xsd">
    <extend-entity entity-name="OrderHeader" package="mantle.order">
        <field name="recurCronExpression" type="text-short"/>
        <field name="recurAutoInvoice" type="text-indicator"/>
        <field name="lastOrderedDate" type="date-time"/>
    </extend-entity>
</entities>
