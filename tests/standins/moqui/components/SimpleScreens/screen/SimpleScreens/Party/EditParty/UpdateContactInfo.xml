<?xml version="1.0" encoding="UTF-8"?>
<screen xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:noNamespaceSchemaLocation="http://moqui.org/xsd/xml-screen-3.xsd" default-menu-include="false" standalone="true">
    <parameter name="partyId" required="true"/>
    <parameter name="postalContactMechId"/>
    <parameter name="emailContactMechId"/>
    <parameter name="telecomContactMechId"/>
    <parameter name="createPostal"/>
    <parameter name="createTelecom"/>
    <parameter name="createEmail"/>
    <transition name="storeContactInfo">
        <service-call name="mantle.party.ContactServices.store#PartyContactInfo"/>
        <default-response url=".."/>
    </transition>
    <widgets/>
</screen>
