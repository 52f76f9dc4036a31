<?xml version="1.0" encoding="UTF-8"?>
<screen xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:noNamespaceSchemaLocation="http://moqui.org/xsd/xml-screen-3.xsd" default-menu-title="Catalog" default-menu-index="22">
    <subscreens default-item="dashboard">
        <subscreens-item name="dashboard" location="component://SimpleScreens/screen/SimpleScreens/Catalog/dashboard.xml"/>
        <subscreens-item name="Product" location="component://SimpleScreens/screen/SimpleScreens/Catalog/Product.xml"/>
        <subscreens-item name="Search" location="component://SimpleScreens/screen/SimpleScreens/Catalog/Search.xml"/>
    </subscreens>
    <widgets>
        <subscreens-panel id="CatalogPanel" type="popup"/>
    </widgets>
</screen>
