<?xml version="1.0" encoding="UTF-8"?>
<screen xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:noNamespaceSchemaLocation="http://moqui.org/xsd/xml-screen-3.xsd" default-menu-title="Order Detail" default-menu-index="1">
    <parameter name="orderId" required="true"/>
    <transition name="editCustomer">
        <default-response url="//${appRoot}/Customer/EditCustomer"/>
    </transition>
    <transition name="editSupplier">
        <default-response url="//${appRoot}/Supplier/EditSupplier"/>
    </transition>
    <transition name="editFacility">
        <default-response url="//${appRoot}/Facility/EditFacility"/>
    </transition>
    <transition name="editProduct">
        <default-response url="//${appRoot}/Catalog/Product/EditProduct"/>
    </transition>
    <transition name="requestOrder">
        <service-call name="mantle.order.OrderServices.update#OrderStatus" in-map="[orderId:orderId, orderPartSeqId:orderPartSeqId, statusId:'OrderRequested']"/>
        <default-response url="."/>
    </transition>
    <transition name="proposeOrder">
        <service-call name="mantle.order.OrderServices.update#OrderStatus" in-map="[orderId:orderId, orderPartSeqId:orderPartSeqId, statusId:'OrderProposed']"/>
        <default-response url="."/>
    </transition>
    <transition name="rejectOrder">
        <service-call name="mantle.order.OrderServices.update#OrderStatus" in-map="[orderId:orderId, orderPartSeqId:orderPartSeqId, statusId:'OrderRejected']"/>
        <default-response url="."/>
    </transition>
    <transition name="sendOrder">
        <service-call name="mantle.order.OrderServices.update#OrderStatus" in-map="[orderId:orderId, orderPartSeqId:orderPartSeqId, statusId:'OrderSent']"/>
        <default-response url="."/>
    </transition>
    <transition name="holdOrder">
        <service-call name="mantle.order.OrderServices.update#OrderStatus" in-map="[orderId:orderId, orderPartSeqId:orderPartSeqId, statusId:'OrderHold']"/>
        <default-response url="."/>
    </transition>
    <transition name="placeOrder">
        <service-call name="mantle.order.OrderServices.place#Order" in-map="context + [requireInventory:false]"/>
        <default-response url="."/>
    </transition>
    <transition name="approveOrder">
        <service-call name="mantle.order.OrderServices.approve#Order"/>
        <default-response url="."/>
    </transition>
    <transition name="cancelOrder">
        <service-call name="mantle.order.OrderServices.cancel#Order"/>
        <default-response url="."/>
    </transition>
    <transition name="cloneOrder">
        <service-call name="mantle.order.OrderServices.clone#Order"/>
        <default-response url="."/>
    </transition>
    <transition name="updateOrderHeader">
        <service-call name="mantle.order.OrderServices.update#OrderHeader"/>
        <default-response url="."/>
    </transition>
    <transition name="updateOrderRecur">
        <service-call name="mantle.order.OrderServices.update#OrderRecur"/>
        <default-response url="."/>
    </transition>
    <transition name="updateOrderPart">
        <service-call name="mantle.order.OrderServices.update#OrderPart"/>
        <default-response url="."/>
    </transition>
    <transition name="addOrderPartPayment">
        <service-call name="mantle.order.OrderServices.add#OrderPartPayment"/>
        <default-response url="."/>
    </transition>
    <transition name="setOrderBillingShippingInfo">
        <service-call name="mantle.order.OrderServices.set#OrderBillingShippingInfo"/>
        <default-response url="."/>
    </transition>
    <transition name="addProductItem">
        <service-call name="mantle.order.OrderServices.add#OrderProductQuantity"/>
        <default-response url="."/>
    </transition>
    <transition name="createItem">
        <service-call name="mantle.order.OrderServices.create#OrderItem"/>
        <default-response url="."/>
    </transition>
    <transition name="updateItem">
        <service-call name="mantle.order.OrderServices.update#OrderItem"/>
        <default-response url="."/>
    </transition>
    <transition name="deleteItem">
        <service-call name="mantle.order.OrderServices.delete#OrderItem"/>
        <default-response url="."/>
    </transition>
    <transition name="createNote">
        <service-call name="create#mantle.order.OrderNote"/>
        <default-response url="."/>
    </transition>
    <transition name="updateNote">
        <service-call name="update#mantle.order.OrderNote"/>
        <default-response url="."/>
    </transition>
    <transition-include name="searchPartyList" location="component://SimpleScreens/template/party/PartyForms.xml"/>
    <transition-include name="getProductList" location="component://SimpleScreens/template/product/ProductTransitions.xml"/>
    <transition-include name="getProductPrice" location="component://SimpleScreens/template/product/ProductTransitions.xml"/>
    <transition-include name="getFacilityList" location="component://SimpleScreens/template/facility/FacilityTransitions.xml"/>
    <transition name="setItemLimit">
        <actions>
            <script>ec.user.setPreference('order.detail.item.limit', itemLimit)</script>
        </actions>
        <default-response url="."/>
    </transition>
    <widgets/>
</screen>
