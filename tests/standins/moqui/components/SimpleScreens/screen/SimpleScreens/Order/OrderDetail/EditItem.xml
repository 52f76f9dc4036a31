<?xml version="1.0" encoding="UTF-8"?>
<screen xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:noNamespaceSchemaLocation="http://moqui.org/xsd/xml-screen-3.xsd" default-menu-include="false" standalone="true">
    <parameter name="orderId" required="true"/>
    <parameter name="orderItemSeqId" required="true"/>
    <transition name="updateItem">
        <service-call name="mantle.order.OrderServices.update#OrderItem"/>
        <default-response url=".."/>
    </transition>
    <widgets/>
</screen>
