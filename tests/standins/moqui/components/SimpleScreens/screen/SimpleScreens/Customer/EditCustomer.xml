<?xml version="1.0" encoding="UTF-8"?>
<screen xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:noNamespaceSchemaLocation="http://moqui.org/xsd/xml-screen-3.xsd" default-menu-title="Customer" default-menu-index="1">
    <parameter name="partyId" required="true"/>
    <transition name="findOrder">
        <default-response url="../../Order/FindOrder"/>
    </transition>
    <transition name="updateParty">
        <service-call name="mantle.party.PartyServices.update#PartyDetail"/>
        <default-response url="."/>
    </transition>
    <transition name="createPartyRole">
        <service-call name="create#mantle.party.PartyRole"/>
        <default-response url="."/>
    </transition>
    <transition name="deletePartyRole">
        <service-call name="delete#mantle.party.PartyRole"/>
        <default-response url="."/>
    </transition>
    <transition-include name="searchPartyList" location="component://SimpleScreens/template/party/PartyForms.xml"/>
    <subscreens>
        <subscreens-item name="UpdateContactInfo" location="component://SimpleScreens/screen/SimpleScreens/Party/EditParty/UpdateContactInfo.xml"/>
        <subscreens-item name="FindDuplicates" location="component://SimpleScreens/screen/SimpleScreens/Party/EditParty/FindDuplicates.xml"/>
    </subscreens>
    <widgets/>
</screen>
