<?xml version="1.0" encoding="UTF-8"?>
<screen xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:noNamespaceSchemaLocation="http://moqui.org/xsd/xml-screen-3.xsd" default-menu-title="Prices" default-menu-index="5">
    <parameter name="productId" required="true"/>
    <transition name="createProductPrice">
        <service-call name="create#mantle.product.ProductPrice"/>
        <default-response url="."/>
    </transition>
    <transition name="updateProductPrice">
        <service-call name="update#mantle.product.ProductPrice"/>
        <default-response url="."/>
    </transition>
    <transition name="deleteProductPrice">
        <service-call name="delete#mantle.product.ProductPrice"/>
        <default-response url="."/>
    </transition>
    <transition-include name="searchPartyList" location="component://SimpleScreens/template/party/PartyForms.xml"/>
    <widgets/>
</screen>
