<?xml version="1.0" encoding="UTF-8"?>
<screen xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:noNamespaceSchemaLocation="http://moqui.org/xsd/xml-screen-3.xsd" default-menu-title="Product" default-menu-index="1">
    <parameter name="productId" required="true"/>
    <transition name="updateProduct">
        <service-call name="update#mantle.product.Product"/>
        <default-response url="."/>
    </transition>
    <transition name="createProductIdentification">
        <service-call name="create#mantle.product.ProductIdentification"/>
        <default-response url="."/>
    </transition>
    <transition name="updateProductIdentification">
        <service-call name="update#mantle.product.ProductIdentification"/>
        <default-response url="."/>
    </transition>
    <transition name="deleteProductIdentification">
        <service-call name="delete#mantle.product.ProductIdentification"/>
        <default-response url="."/>
    </transition>
    <widgets/>
</screen>
