<?xml version="1.0" encoding="UTF-8"?>
<entities xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:noNamespaceSchemaLocation="http://moqui.org/xsd/entity-definition-3.xsd">
    <entity entity-name="Facility" package="mantle.facility" short-alias="facilities">
        <field name="facilityId" type="id" is-pk="true"/>
        <field name="pseudoId" type="text-short"/>
        <field name="facilityName" type="text-medium"/>
        <field name="ownerPartyId" type="id"/>
    </entity>
</entities>
