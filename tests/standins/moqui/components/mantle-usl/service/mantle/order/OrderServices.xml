<?xml version="1.0" encoding="UTF-8"?>
<services xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:noNamespaceSchemaLocation="http://moqui.org/xsd/service-definition-3.xsd">
    <service verb="create" noun="Order">
        <description>Starts an order with one part.</description>
        <in-parameters>
            <auto-parameters entity-name="mantle.order.OrderHeader" include="nonpk"/>
            <auto-parameters entity-name="mantle.order.OrderPart" include="nonpk"/>
            <parameter name="statusId" default-value="OrderOpen"/>
        </in-parameters>
        <out-parameters>
            <parameter name="orderId" required="true"/>
            <parameter name="orderPartSeqId" required="true"/>
        </out-parameters>
    </service>
    <service verb="clone" noun="Order">
        <in-parameters>
            <parameter name="baseOrderId" required="true"/>
        </in-parameters>
        <out-parameters>
            <parameter name="orderId"/>
        </out-parameters>
    </service>
    <service verb="update" noun="OrderHeader">
        <in-parameters>
            <parameter name="orderId" required="true"/>
            <auto-parameters entity-name="mantle.order.OrderHeader" include="nonpk"/>
        </in-parameters>
    </service>
    <service verb="update" noun="OrderRecur">
        <in-parameters>
            <parameter name="orderId" required="true"/>
            <parameter name="recurCronExpression" required="true"/>
            <parameter name="recurAutoInvoice" default-value="N"/>
            <parameter name="lastOrderedDate" type="Timestamp"/>
        </in-parameters>
    </service>
    <service verb="update" noun="OrderPart">
        <in-parameters>
            <parameter name="orderId" required="true"/>
            <parameter name="orderPartSeqId" required="true"/>
            <auto-parameters entity-name="mantle.order.OrderPart" include="nonpk"/>
        </in-parameters>
    </service>
    <service verb="add" noun="OrderProductQuantity">
        <description>Adds a product to an order, starting one if none is named.</description>
        <in-parameters>
            <parameter name="orderId"/>
            <parameter name="orderPartSeqId"/>
            <parameter name="productStoreId"/>
            <parameter name="currencyUomId"/>
            <parameter name="customerPartyId"/>
            <parameter name="productId" required="true"/>
            <parameter name="description"/>
            <parameter name="quantity" type="BigDecimal"/>
            <parameter name="addToQuantity" type="Boolean"/>
            <parameter name="updateExisting" type="Boolean"/>
            <parameter name="requireInventory" type="Boolean"/>
            <parameter name="itemTypeEnumId" default-value="ItemProduct"/>
            <parameter name="unitAmount" type="BigDecimal"/>
            <parameter name="requiredByDate" type="Timestamp"/>
        </in-parameters>
        <out-parameters>
            <parameter name="orderId" required="true"/>
            <parameter name="orderPartSeqId" required="true"/>
            <parameter name="orderItemSeqId" required="true"/>
        </out-parameters>
    </service>
    <service verb="create" noun="OrderItem">
        <in-parameters>
            <parameter name="orderId" required="true"/>
            <auto-parameters entity-name="mantle.order.OrderItem" include="nonpk"/>
            <parameter name="orderPartSeqId" required="true"/>
            <parameter name="itemTypeEnumId" default-value="ItemProduct"/>
            <parameter name="requireInventory" type="Boolean"/>
        </in-parameters>
        <out-parameters>
            <parameter name="orderItemSeqId" required="true"/>
        </out-parameters>
    </service>
    <service verb="update" noun="OrderItem">
        <in-parameters>
            <auto-parameters include="pk" required="true"/>
            <auto-parameters include="nonpk"/>
            <parameter name="quantity_changeReason"/>
            <parameter name="requireInventory" type="Boolean"/>
        </in-parameters>
    </service>
    <service verb="delete" noun="OrderItem">
        <in-parameters>
            <auto-parameters include="pk" required="true"/>
        </in-parameters>
    </service>
    <service verb="add" noun="OrderPartPayment">
        <in-parameters>
            <auto-parameters entity-name="mantle.account.payment.Payment" include="nonpk"/>
            <parameter name="orderId" required="true"/>
            <parameter name="orderPartSeqId" required="true"/>
            <parameter name="paymentTypeEnumId" default-value="PtInvoicePayment"/>
            <parameter name="statusId" default-value="PmntPromised"/>
            <parameter name="amount" type="BigDecimal"/>
        </in-parameters>
        <out-parameters>
            <parameter name="paymentId"/>
        </out-parameters>
    </service>
    <service verb="set" noun="OrderBillingShippingInfo">
        <in-parameters>
            <parameter name="orderId" required="true"/>
            <parameter name="orderPartSeqId"/>
            <parameter name="paymentMethodId"/>
            <parameter name="shippingPostalContactMechId"/>
            <parameter name="carrierAndShipmentMethod"/>
        </in-parameters>
        <out-parameters>
            <parameter name="paymentId"/>
        </out-parameters>
    </service>
    <service verb="change" noun="OrderStatusInterface" type="interface">
        <in-parameters>
            <parameter name="orderId" required="true"/>
            <parameter name="orderPartSeqId"/>
        </in-parameters>
        <out-parameters>
            <parameter name="oldStatusId"/>
            <parameter name="statusChanged" type="Boolean"/>
        </out-parameters>
    </service>
    <service verb="update" noun="OrderStatus">
        <in-parameters>
            <parameter name="orderId" required="true"/>
            <parameter name="orderPartSeqId"/>
            <parameter name="statusId" required="true"/>
        </in-parameters>
        <out-parameters>
            <parameter name="oldStatusId"/>
            <parameter name="statusChanged" type="Boolean"/>
        </out-parameters>
    </service>
    <service verb="place" noun="Order">
        <implements service="mantle.order.OrderServices.change#OrderStatusInterface"/>
        <in-parameters>
            <parameter name="placedDate" type="Timestamp"/>
            <parameter name="requireInventory" type="Boolean"/>
        </in-parameters>
    </service>
    <service verb="approve" noun="Order">
        <implements service="mantle.order.OrderServices.change#OrderStatusInterface"/>
        <in-parameters>
            <parameter name="approvedDate" type="Timestamp"/>
        </in-parameters>
    </service>
    <service verb="cancel" noun="Order">
        <implements service="mantle.order.OrderServices.change#OrderStatusInterface"/>
    </service>
</services>
