<?xml version="1.0" encoding="UTF-8"?>
<entities xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:noNamespaceSchemaLocation="http://moqui.org/xsd/entity-definition-3.xsd">
    <entity entity-name="Party" package="mantle.party" short-alias="parties">
        <field name="partyId" type="id" is-pk="true"/>
        <field name="pseudoId" type="text-short"/>
        <field name="partyTypeEnumId" type="id"/>
        <field name="disabled" type="text-indicator"/>
        <field name="ownerPartyId" type="id"/>
        <field name="externalId" type="text-short"/>
        <field name="comments" type="text-long"/>
        <field name="shippingInstructions" type="text-long"/>
    </entity>
    <entity entity-name="Person" package="mantle.party">
        <field name="partyId" type="id" is-pk="true"/>
        <field name="firstName" type="text-medium"/>
        <field name="middleName" type="text-medium"/>
        <field name="lastName" type="text-medium"/>
        <relationship type="one" related="mantle.party.Party">
            <key-map field-name="partyId"/>
        </relationship>
    </entity>
    <entity entity-name="Organization" package="mantle.party">
        <field name="partyId" type="id" is-pk="true"/>
        <field name="organizationName" type="text-medium"/>
        <relationship type="one" related="mantle.party.Party">
            <key-map field-name="partyId"/>
        </relationship>
    </entity>
    <entity entity-name="PartyRole" package="mantle.party">
        <field name="partyId" type="id" is-pk="true"/>
        <field name="roleTypeId" type="id" is-pk="true"/>
        <relationship type="one" related="mantle.party.Party">
            <key-map field-name="partyId"/>
        </relationship>
    </entity>
    <entity entity-name="ContactMech" package="mantle.party.contact">
        <field name="contactMechId" type="id" is-pk="true"/>
        <field name="partyId" type="id"/>
        <field name="contactMechPurposeId" type="id"/>
        <field name="infoString" type="text-medium"/>
        <field name="areaCode" type="text-short"/>
        <field name="contactNumber" type="text-short"/>
        <field name="address1" type="text-medium"/>
        <field name="city" type="text-medium"/>
        <field name="postalCode" type="text-short"/>
        <relationship type="one" related="mantle.party.Party">
            <key-map field-name="partyId"/>
        </relationship>
    </entity>
</entities>
