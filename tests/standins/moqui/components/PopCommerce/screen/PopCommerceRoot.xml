<?xml version="1.0" encoding="UTF-8"?>
<screen xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:noNamespaceSchemaLocation="http://moqui.org/xsd/xml-screen-3.xsd" require-authentication="anonymous-view">
    <transition name="search">
        <default-response url="/popc/Product/Search"/>
    </transition>
    <subscreens default-item="Home"/>
    <widgets>
        <subscreens-panel id="PopCommerceRootPanel" type="popup"/>
    </widgets>
</screen>
