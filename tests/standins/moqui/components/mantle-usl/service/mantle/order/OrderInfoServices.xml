<?xml version="1.0" encoding="UTF-8"?>
<services xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:noNamespaceSchemaLocation="http://moqui.org/xsd/service-definition-3.xsd">
    <service verb="get" noun="OrderDisplayInfo">
        <in-parameters>
            <parameter name="orderId" required="true"/>
            <parameter name="itemLimit" type="Integer"/>
        </in-parameters>
        <out-parameters>
            <parameter name="orderId"/>
            <parameter name="orderHeader" type="Map"/>
            <parameter name="productStore" type="Map"/>
            <parameter name="statusItem" type="Map"/>
            <parameter name="editableStatusIds" type="Set"/>
            <parameter name="orderEditable" type="Boolean"/>
            <parameter name="placeWarnings" type="List"/>
            <parameter name="orderItemList" type="List"/>
            <parameter name="orderItemNoParentCount" type="Integer"/>
            <parameter name="productItemTypes" type="List"/>
            <parameter name="paymentList" type="List"/>
            <parameter name="shipmentIdSet" type="Set"/>
            <parameter name="invoiceIdSet" type="Set"/>
            <parameter name="quantityNotShippedByItem" type="Map"/>
            <parameter name="orderNoteList" type="List"/>
            <parameter name="orderPartList" type="List"/>
            <parameter name="firstPart" type="Map"/>
            <parameter name="firstPartInfo" type="Map"/>
            <parameter name="orderPartInfoList" type="List"/>
        </out-parameters>
    </service>
</services>
