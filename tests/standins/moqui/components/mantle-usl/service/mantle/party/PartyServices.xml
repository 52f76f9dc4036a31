<?xml version="1.0" encoding="UTF-8"?>
<services xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:noNamespaceSchemaLocation="http://moqui.org/xsd/service-definition-3.xsd">
    <service verb="find" noun="Party">
        <in-parameters>
            <parameter name="partyId"/>
            <parameter name="pseudoId"/>
            <parameter name="partyTypeEnumId"/>
            <parameter name="roleTypeId"/>
            <parameter name="combinedName"/>
            <parameter name="organizationName"/>
            <parameter name="firstName"/>
            <parameter name="lastName"/>
            <parameter name="city"/>
            <parameter name="postalCode"/>
            <parameter name="contactNumber"/>
            <parameter name="pageIndex" type="Integer"/>
            <parameter name="pageSize" type="Integer"/>
            <parameter name="pageNoLimit" type="Boolean"/>
            <parameter name="emailAddress"/>
            <parameter name="orderByField" default-value="firstName,organizationName"/>
        </in-parameters>
        <out-parameters>
            <parameter name="partyIdList" type="List"/>
            <parameter name="partyIdListCount" type="Integer"/>
            <parameter name="partyIdListPageIndex" type="Integer"/>
            <parameter name="partyIdListPageSize" type="Integer"/>
            <parameter name="partyIdListPageMaxIndex" type="Integer"/>
            <parameter name="partyIdListPageRangeLow" type="Integer"/>
            <parameter name="partyIdListPageRangeHigh" type="Integer"/>
        </out-parameters>
    </service>
    <service verb="search" noun="Party">
        <in-parameters>
            <parameter name="anyField"/>
            <parameter name="pseudoId"/>
            <parameter name="partyTypeEnumId"/>
            <parameter name="roleTypeId"/>
            <parameter name="combinedName"/>
            <parameter name="organizationName"/>
            <parameter name="firstName"/>
            <parameter name="lastName"/>
            <parameter name="city"/>
            <parameter name="postalCode"/>
            <parameter name="contactNumber"/>
            <parameter name="pageIndex" type="Integer"/>
            <parameter name="pageSize" type="Integer"/>
            <parameter name="pageNoLimit" type="Boolean"/>
            <parameter name="infoString"/>
            <parameter name="orderByField"/>
        </in-parameters>
        <out-parameters>
            <parameter name="queryString"/>
            <parameter name="documentList" type="List"/>
            <parameter name="documentListCount" type="Integer"/>
            <parameter name="documentListPageIndex" type="Integer"/>
            <parameter name="documentListPageSize" type="Integer"/>
            <parameter name="documentListPageMaxIndex" type="Integer"/>
            <parameter name="documentListPageRangeLow" type="Integer"/>
            <parameter name="documentListPageRangeHigh" type="Integer"/>
        </out-parameters>
    </service>
    <service verb="create" noun="PersonCustomer">
        <in-parameters>
            <auto-parameters entity-name="mantle.party.Person" include="nonpk"/>
            <parameter name="firstName" required="true"/>
            <parameter name="lastName" required="true"/>
            <parameter name="roleTypeId" default-value="Customer"/>
            <parameter name="groupTypeEnumIdList" type="List"/>
            <parameter name="emailAddress"><text-email/></parameter>
            <parameter name="areaCode"/>
            <parameter name="contactNumber"/>
            <parameter name="address1"/>
            <parameter name="city"/>
            <parameter name="postalCode"/>
        </in-parameters>
        <out-parameters>
            <parameter name="partyId"/>
        </out-parameters>
    </service>
    <service verb="update" noun="PartyDetail">
        <in-parameters>
            <auto-parameters entity-name="mantle.party.Party" include="nonpk"/>
            <auto-parameters entity-name="mantle.party.Person" include="nonpk"/>
            <auto-parameters entity-name="mantle.party.Organization" include="nonpk"/>
            <parameter name="partyId" required="true"/>
        </in-parameters>
    </service>
</services>
