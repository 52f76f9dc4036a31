<?xml version="1.0" encoding="UTF-8"?>
<screen xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:noNamespaceSchemaLocation="http://moqui.org/xsd/xml-screen-3.xsd" default-menu-title="Search Results" require-authentication="false">
    <transition name="addToCart">
        <actions>
            <script>ec.web.sessionAttributes.cartOrderId = addOut.orderId</script>
        </actions>
        <default-response url="/popc/Order/Cart"/>
    </transition>
    <widgets/>
</screen>
