<?xml version="1.0" encoding="UTF-8"?>
<screen xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:noNamespaceSchemaLocation="http://moqui.org/xsd/xml-screen-3.xsd">
    <transition name="getProductList">
        <parameter name="term"/>
        <parameter name="assetClassEnumId"/>
        <parameter name="pageIndex"/>
        <actions>
            <script>ec.web.sendJsonResponse(outList)</script>
        </actions>
        <default-response type="none"/>
    </transition>
    <transition name="getProductPrice">
        <parameter name="productId" required="true"/>
        <parameter name="quantity"/>
        <parameter name="orderId"/>
        <parameter name="orderPartSeqId"/>
        <actions>
            <script>ec.web.sendTextResponse(priceText)</script>
        </actions>
        <default-response type="none"/>
    </transition>
    <transition name="getFeatureList">
        <parameter name="term"/>
        <actions>
            <script>ec.web.sendJsonResponse(outList)</script>
        </actions>
        <default-response type="none"/>
    </transition>
    <transition name="getCategoryList">
        <parameter name="term"/>
        <actions>
            <script>ec.web.sendJsonResponse(outList)</script>
        </actions>
        <default-response type="none"/>
    </transition>
    <widgets/>
</screen>
