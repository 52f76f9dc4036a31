<?xml version="1.0" encoding="UTF-8"?>
<screen xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:noNamespaceSchemaLocation="http://moqui.org/xsd/xml-screen-3.xsd" default-menu-title="Customers" default-menu-index="12">
    <subscreens default-item="FindCustomer">
        <subscreens-item name="FindCustomer" location="component://SimpleScreens/screen/SimpleScreens/Customer/FindCustomer.xml" menu-include="false"/>
        <subscreens-item name="EditCustomer" location="component://SimpleScreens/screen/SimpleScreens/Customer/EditCustomer.xml" menu-index="1"/>
    </subscreens>
    <widgets>
        <subscreens-panel id="CustomerPanel" type="tab"/>
    </widgets>
</screen>
