<?xml version="1.0" encoding="UTF-8"?>
<entities xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:noNamespaceSchemaLocation="http://moqui.org/xsd/entity-definition-3.xsd">
    <entity entity-name="ProductStore" package="mantle.product.store" short-alias="productStores">
        <field name="productStoreId" type="id" is-pk="true"/>
        <field name="storeName" type="text-medium"/>
        <field name="organizationPartyId" type="id"/>
        <field name="inventoryFacilityId" type="id"/>
    </entity>
</entities>
