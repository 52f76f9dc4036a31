<?xml version="1.0" encoding="UTF-8"?>
<screen xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:noNamespaceSchemaLocation="http://moqui.org/xsd/xml-screen-3.xsd" default-menu-title="Orders" default-menu-index="13">
    <subscreens default-item="FindOrder">
        <subscreens-item name="FindOrder" location="component://SimpleScreens/screen/SimpleScreens/Order/FindOrder.xml" menu-include="false"/>
        <subscreens-item name="OrderDetail" location="component://SimpleScreens/screen/SimpleScreens/Order/OrderDetail.xml" menu-index="1"/>
    </subscreens>
    <widgets>
        <subscreens-panel id="OrderPanel" type="tab"/>
    </widgets>
</screen>
