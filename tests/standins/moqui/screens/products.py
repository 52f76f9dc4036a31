"""Finding and editing products."""

from ..context import Context
from ..definitions import ENTITIES
from ..finds import ordered, paginate, search
from ..qvt.fields import Field, choice, hidden, submit
from ..qvt.forms import single
from ..qvt.lists import ListForm, table
from ..qvt.widgets import box, button, columns, dialog, label
from ..services.parties import full_text
from ..store import exported
from ..values import plain
from ..vocabulary import ASSET_CLASSES, ASSET_TYPES, ID_TYPES, PRODUCT_CLASSES, PRODUCT_TYPES, YES_NO
from ..wire import Row
from .page import Page, organization

KINDS = [
    ("productTypeEnumId", "Product Type", PRODUCT_TYPES),
    ("productClassEnumId", "Product Class", PRODUCT_CLASSES),
    ("assetTypeEnumId", "Asset Type", ASSET_TYPES),
    ("assetClassEnumId", "Asset Class", ASSET_CLASSES),
]
GROUPINGS = [
    Field("productFeatureId", "drop-down", "Feature", target="getFeatureList", multiple=True),
    Field("productCategoryId", "drop-down", "Category", target="getCategoryList", multiple=True),
]


def product_list(context: Context) -> ListForm:
    db = context.db
    other_ids = {row["productId"]: row.get("idValue") for row in db.tables["ProductIdentification"]}
    rows = [row | {"idValue": other_ids.get(row["productId"])} for row in db.tables["Product"]]
    search(
        context.vars,
        "productList",
        rows,
        [*ENTITIES["Product"].fields, "idValue", "productFeatureId", "productCategoryId"],
        "productName",
    )

    def identifications(row: Row) -> str:
        found = db.find("ProductIdentification", productId=row["productId"])
        return "".join(label(f"{i.get('idValue')} ({ID_TYPES.get(i['productIdTypeEnumId'])})", "div") for i in found)

    names = (("pseudoId", "ID"), ("productName", "Name"))
    kinds = [Field(name, "display-entity", title, options=options, sortable=True) for name, title, options in KINDS]
    owner = organization(context)
    return ListForm(
        "ProductsForm",
        "productList",
        [
            [Field(name, "link", title, target="editProduct", sortable=True) for name, title in names],
            kinds[:2],
            kinds[2:],
            [
                Field(owner.name, "display-entity", owner.title, options=owner.options),
                Field("prodIdents", "markup", "Other IDs", text=identifications),
            ],
            [Field("prodAssocFroms", "markup", "Assoc From")],
        ],
        find=[
            *(Field(name, "text-find", title, operator="begins") for name, title in names),
            *(choice(*kind) for kind in KINDS),
            owner,
            Field("idValue", "text-find", "Other ID", operator="begins"),
            *GROUPINGS,
            submit("Find"),
        ],
        tools=True,
    )


def find_product(context: Context) -> str:
    fields = [Field("productName"), choice(*KINDS[0]), organization(context), submit("Create")]
    return dialog(
        context, "NewProductDialog", "New Product", single(context, "NewProductForm", "createProduct", fields)
    ) + table(context, product_list(context))


def load_product(context: Context) -> None:
    for name, entity in (("product", "Product"), ("productIdentificationList", "ProductIdentification")):
        rows = exported(entity, context.db.find(entity, productId=context.vars.get("productId")))
        context.vars[name] = rows if name.endswith("List") else next(iter(rows), None)


def edit_product(context: Context) -> str:
    fields = [
        *hidden("productId"),
        Field("pseudoId", title="ID"),
        Field("productName", title="Name"),
        Field("description", "text-area"),
        Field("comments", "text-area", "Internal Comments"),
        *(choice(name, title.removeprefix("Product "), options) for name, title, options in KINDS),
        organization(context),
        Field("amountFixed", title="Amount Included"),
        Field("salesIntroductionDate", "date-time", "Sales Intro"),
        Field("salesDiscontinuationDate", "date-time", "Sales Discontinue"),
        Field("shippingInsuranceReqd", "radio", "Ship Insure Reqd", options=YES_NO),
        submit("Update"),
    ]
    add = single(
        context,
        "AddIdentificationForm",
        "createProductIdentification",
        [
            *hidden("productId"),
            Field("productIdTypeEnumId", "drop-down", "ID Type", options=ID_TYPES),
            Field("idValue"),
            submit("Add"),
        ],
    )
    identifications = ListForm(
        "IdentificationsForm",
        "productIdentificationList",
        [
            [Field("productIdTypeEnumId", "display-entity", "ID Type", options=ID_TYPES)],
            [Field("idValue")],
            [submit("Update")],
            [Field("removeButton", "link", "", " ", target="deleteProductIdentification")],
        ],
        hidden("productId"),
        transition="updateProductIdentification",
    )
    return columns(
        box("Product", single(context, "EditProductForm", "updateProduct", fields, context.vars["product"])),
        box(
            "Identification",
            table(context, identifications),
            toolbar=dialog(context, "AddIdentificationDialog", "Add Identification", add),
        ),
    )


def run_search(context: Context) -> None:
    query = " ".join(plain(context.vars.get(name)) for name in ("queryString", "pseudoId", "name"))
    rows = [
        {"name" if k == "productName" else k: v for k, v in row.items()}
        | {"_id": row["productId"], "_type": "MantleProduct"}
        for row in context.db.tables["Product"]
    ]
    paginate(context.vars, "documentList", ordered(full_text(context, rows, query), "name"))


def search_products(context: Context) -> str:
    results = ListForm(
        "ProductsForm",
        "documentList",
        [
            [Field("pseudoId", "link", "ID", target="editProduct")],
            [Field("name", "link", "Name", target="editProduct")],
            [Field("productTypeEnumId", "display-entity", "Product Type", options=PRODUCT_TYPES)],
        ],
        hidden("productId"),
        [Field("queryString", title="Any Field"), Field("pseudoId", title="ID"), Field("name"), submit("Find")],
        tools=True,
    )
    return button(context, "findProduct", "Find Product") + table(context, results)


PAGES = {
    "Product/FindProduct": Page(find_product, own_find=product_list),
    "Product/EditProduct": Page(edit_product, load_product),
    "Catalog/Search": Page(search_products, run_search),
}
