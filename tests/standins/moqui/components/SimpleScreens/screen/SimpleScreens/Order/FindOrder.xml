<?xml version="1.0" encoding="UTF-8"?>
<screen xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:noNamespaceSchemaLocation="http://moqui.org/xsd/xml-screen-3.xsd" default-menu-title="Find Order" default-menu-include="false">
    <transition name="orderDetail">
        <default-response url="../OrderDetail"/>
    </transition>
    <transition name="createOrder">
        <service-call name="mantle.order.OrderServices.create#Order"/>
        <default-response url="../OrderDetail"/>
    </transition>
    <transition name="editCustomer">
        <default-response url="//${appRoot}/Customer/EditCustomer"/>
    </transition>
    <transition name="editSupplier">
        <default-response url="//${appRoot}/Supplier/EditSupplier"/>
    </transition>
    <transition name="editFacility">
        <default-response url="//${appRoot}/Facility/EditFacility"/>
    </transition>
    <transition-include name="searchPartyList" location="component://SimpleScreens/template/party/PartyForms.xml"/>
    <transition-include name="getProductList" location="component://SimpleScreens/template/product/ProductTransitions.xml"/>
    <transition-include name="getFacilityList" location="component://SimpleScreens/template/facility/FacilityTransitions.xml"/>
    <transition name="getWhFacilitiesByOwner">
        <actions>
            <script>ec.web.sendJsonResponse(outList)</script>
        </actions>
        <default-response type="none"/>
    </transition>
    <transition name="getStoreOrgOrAllOrgInternal">
        <parameter name="productStoreId"/>
        <actions>
            <script>ec.web.sendJsonResponse(outList)</script>
        </actions>
        <default-response type="none"/>
    </transition>
    <widgets/>
</screen>
