<?xml version="1.0" encoding="UTF-8"?>
<screen xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:noNamespaceSchemaLocation="http://moqui.org/xsd/xml-screen-3.xsd" default-menu-title="Search Products" default-menu-index="3">
    <parameter name="queryString"/>
    <transition name="findProduct">
        <default-response url="../Product/FindProduct"/>
    </transition>
    <transition name="editProduct">
        <default-response url="../Product/EditProduct"/>
    </transition>
    <widgets/>
</screen>
