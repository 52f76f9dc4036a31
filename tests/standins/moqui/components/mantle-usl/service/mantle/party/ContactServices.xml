<?xml version="1.0" encoding="UTF-8"?>
<services xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:noNamespaceSchemaLocation="http://moqui.org/xsd/service-definition-3.xsd">
    <service verb="store" noun="PartyContactInfo">
        <in-parameters>
            <parameter name="partyId" required="true"/>
            <parameter name="emailAddress"/>
            <parameter name="areaCode"/>
            <parameter name="contactNumber"/>
            <parameter name="address1"/>
            <parameter name="city"/>
            <parameter name="postalCode"/>
        </in-parameters>
    </service>
</services>
