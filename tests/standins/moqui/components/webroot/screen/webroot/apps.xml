<?xml version="1.0" encoding="UTF-8"?>
<screen xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:noNamespaceSchemaLocation="http://moqui.org/xsd/xml-screen-3.xsd" default-menu-title="Applications">
    <transition name="setPreference">
        <parameter name="preferenceKey"/>
        <parameter name="preferenceValue"/>
        <actions>
            <script>ec.user.setPreference(preferenceKey, preferenceValue)</script>
        </actions>
        <default-response type="none"/>
    </transition>
    <subscreens default-item="AppList"/>
    <widgets>
        <subscreens-panel id="appsPanel" type="popup"/>
    </widgets>
</screen>
