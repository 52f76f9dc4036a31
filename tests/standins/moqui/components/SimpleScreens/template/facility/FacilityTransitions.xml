<?xml version="1.0" encoding="UTF-8"?>
<screen xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:noNamespaceSchemaLocation="http://moqui.org/xsd/xml-screen-3.xsd">
    <transition name="getFacilityList">
        <parameter name="term"/>
        <parameter name="facilityTypeEnumId"/>
        <actions>
            <script>ec.web.sendJsonResponse(outList)</script>
        </actions>
        <default-response type="none"/>
    </transition>
    <widgets/>
</screen>
