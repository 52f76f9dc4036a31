<?xml version="1.0" encoding="UTF-8"?>
<entities xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:noNamespaceSchemaLocation="http://moqui.org/xsd/entity-definition-3.xsd">
    <entity entity-name="OrderHeader" package="mantle.order" short-alias="orders">
        <field name="orderId" type="id" is-pk="true"/>
        <field name="orderName" type="text-medium"/>
        <field name="entryDate" type="date-time"/>
        <field name="placedDate" type="date-time"/>
        <field name="approvedDate" type="date-time"/>
        <field name="statusId" type="id"/>
        <field name="orderRevision" type="number-integer"/>
        <field name="currencyUomId" type="id"/>
        <field name="productStoreId" type="id"/>
        <field name="salesChannelEnumId" type="id"/>
        <field name="displayId" type="text-short"/>
        <field name="externalId" type="text-short"/>
        <field name="grandTotal" type="currency-amount"/>
        <relationship type="one" related="mantle.product.store.ProductStore">
            <key-map field-name="productStoreId"/>
        </relationship>
    </entity>
    <entity entity-name="OrderPart" package="mantle.order">
        <field name="orderId" type="id" is-pk="true"/>
        <field name="orderPartSeqId" type="id" is-pk="true"/>
        <field name="statusId" type="id"/>
        <field name="vendorPartyId" type="id"/>
        <field name="customerPartyId" type="id"/>
        <field name="otherPartyOrderId" type="text-short"/>
        <field name="facilityId" type="id"/>
        <field name="carrierPartyId" type="id"/>
        <field name="shipmentMethodEnumId" type="id"/>
        <field name="postalContactMechId" type="id"/>
        <field name="shippingInstructions" type="text-long"/>
        <field name="isGift" type="text-indicator"/>
        <field name="giftMessage" type="text-long"/>
        <field name="partTotal" type="currency-amount"/>
        <field name="priority" type="number-integer"/>
        <field name="shipAfterDate" type="date-time"/>
        <field name="shipBeforeDate" type="date-time"/>
        <field name="estimatedShipDate" type="date-time"/>
        <field name="estimatedDeliveryDate" type="date-time"/>
        <field name="disablePromotions" type="text-indicator"/>
        <field name="disableShippingCalc" type="text-indicator"/>
        <field name="disableTaxCalc" type="text-indicator"/>
        <relationship type="one" related="mantle.order.OrderHeader">
            <key-map field-name="orderId"/>
        </relationship>
        <relationship type="one" title="Vendor" related="mantle.party.Party">
            <key-map field-name="vendorPartyId" related="partyId"/>
        </relationship>
        <relationship type="one" title="Customer" related="mantle.party.Party">
            <key-map field-name="customerPartyId" related="partyId"/>
        </relationship>
        <relationship type="one" related="mantle.facility.Facility">
            <key-map field-name="facilityId"/>
        </relationship>
    </entity>
    <entity entity-name="OrderItem" package="mantle.order">
        <field name="orderId" type="id" is-pk="true"/>
        <field name="orderItemSeqId" type="id" is-pk="true"/>
        <field name="orderPartSeqId" type="id"/>
        <field name="itemTypeEnumId" type="id"/>
        <field name="productId" type="id"/>
        <field name="itemDescription" type="text-medium"/>
        <field name="comments" type="text-long"/>
        <field name="quantity" type="number-decimal"/>
        <field name="unitAmount" type="currency-precise"/>
        <field name="unitListPrice" type="currency-precise"/>
        <field name="requiredByDate" type="date-time"/>
        <relationship type="one" related="mantle.order.OrderHeader">
            <key-map field-name="orderId"/>
        </relationship>
        <relationship type="one" related="mantle.product.Product">
            <key-map field-name="productId"/>
        </relationship>
    </entity>
    <entity entity-name="OrderNote" package="mantle.order">
        <field name="orderId" type="id" is-pk="true"/>
        <field name="noteDate" type="date-time" is-pk="true" default="ec.user.nowTimestamp"/>
        <field name="noteText" type="text-long"/>
        <relationship type="one" related="mantle.order.OrderHeader">
            <key-map field-name="orderId"/>
        </relationship>
    </entity>
</entities>
