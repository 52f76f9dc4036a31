<?xml version="1.0" encoding="UTF-8"?>
<moqui-conf xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:noNamespaceSchemaLocation="http://moqui.org/xsd/moqui-conf-3.xsd">
    <screen-facade>
        <screen location="component://webroot/screen/webroot.xml">
            <subscreens-item name="popc" menu-title="POP Commerce" menu-include="false" location="component://PopCommerce/screen/PopCommerceRoot.xml"/>
        </screen>
        <screen location="component://webroot/screen/webroot/apps.xml">
            <subscreens-item name="PopcAdmin" menu-title="POPC ERP" menu-index="9" location="component://PopCommerce/screen/PopCommerceAdmin.xml"/>
        </screen>
    </screen-facade>
</moqui-conf>
