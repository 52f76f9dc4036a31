<?xml version="1.0" encoding="UTF-8"?>
<screen xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:noNamespaceSchemaLocation="http://moqui.org/xsd/xml-screen-3.xsd" default-menu-include="false">
    <transition name="editCustomer">
        <default-response url="../EditCustomer"/>
    </transition>
    <transition name="findOrder">
        <default-response url="../../Order/FindOrder"/>
    </transition>
    <transition name="createPersonCustomer">
        <service-call name="mantle.party.PartyServices.create#PersonCustomer" in-map="context + [groupTypeEnumIdList:appUserGroupTypeEnumId]"/>
        <default-response url="../EditCustomer"/>
    </transition>
    <transition name="createAccount">
        <service-call name="mantle.sales.AccountServices.create#Account"/>
        <default-response url="../EditCustomer"/>
    </transition>
    <transition-include name="searchPartyList" location="component://SimpleScreens/template/party/PartyForms.xml"/>
    <widgets/>
</screen>
