<?xml version="1.0" encoding="UTF-8"?>
<entities xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:noNamespaceSchemaLocation="http://moqui.org/xsd/entity-definition-3.xsd">
    <entity entity-name="Payment" package="mantle.account.payment" short-alias="payments">
        <field name="paymentId" type="id" is-pk="true"/>
        <field name="paymentTypeEnumId" type="id"/>
        <field name="paymentInstrumentEnumId" type="id"/>
        <field name="orderId" type="id"/>
        <field name="orderPartSeqId" type="id"/>
        <field name="statusId" type="id"/>
        <field name="dueDate" type="date-time"/>
        <field name="amount" type="currency-amount"/>
        <relationship type="one" related="mantle.order.OrderHeader">
            <key-map field-name="orderId"/>
        </relationship>
    </entity>
</entities>
