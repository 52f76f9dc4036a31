<?xml version="1.0" encoding="UTF-8"?>
<entities xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:noNamespaceSchemaLocation="http://moqui.org/xsd/entity-definition-3.xsd">
    <entity entity-name="Product" package="mantle.product" short-alias="products">
        <field name="productId" type="id" is-pk="true"/>
        <field name="pseudoId" type="text-short"/>
        <field name="productTypeEnumId" type="id"/>
        <field name="productClassEnumId" type="id"/>
        <field name="assetTypeEnumId" type="id"/>
        <field name="assetClassEnumId" type="id"/>
        <field name="ownerPartyId" type="id"/>
        <field name="productName" type="text-medium"/>
        <field name="description" type="text-long"/>
        <field name="comments" type="text-long"/>
        <field name="amountFixed" type="number-decimal"/>
        <field name="salesIntroductionDate" type="date-time"/>
        <field name="salesDiscontinuationDate" type="date-time"/>
        <field name="shippingInsuranceReqd" type="text-indicator"/>
    </entity>
    <entity entity-name="ProductIdentification" package="mantle.product">
        <field name="productId" type="id" is-pk="true"/>
        <field name="productIdTypeEnumId" type="id" is-pk="true"/>
        <field name="idValue" type="text-medium"/>
        <relationship type="one" related="mantle.product.Product">
            <key-map field-name="productId"/>
        </relationship>
    </entity>
    <entity entity-name="ProductPrice" package="mantle.product">
        <field name="productPriceId" type="id" is-pk="true"/>
        <field name="productId" type="id"/>
        <field name="productStoreId" type="id"/>
        <field name="vendorPartyId" type="id"/>
        <field name="customerPartyId" type="id"/>
        <field name="priceTypeEnumId" type="id"/>
        <field name="pricePurposeEnumId" type="id"/>
        <field name="fromDate" type="date-time"/>
        <field name="thruDate" type="date-time"/>
        <field name="minQuantity" type="number-decimal"/>
        <field name="price" type="currency-precise"/>
        <field name="priceUomId" type="id"/>
        <field name="otherPartyItemId" type="text-short"/>
        <relationship type="one" related="mantle.product.Product">
            <key-map field-name="productId"/>
        </relationship>
        <relationship type="one" related="mantle.product.store.ProductStore">
            <key-map field-name="productStoreId"/>
        </relationship>
        <relationship type="one" title="Vendor" related="mantle.party.Party">
            <key-map field-name="vendorPartyId" related="partyId"/>
        </relationship>
        <relationship type="one" title="Customer" related="mantle.party.Party">
            <key-map field-name="customerPartyId" related="partyId"/>
        </relationship>
    </entity>
</entities>
