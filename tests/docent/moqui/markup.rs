//! Layouts of Moqui's stock macros that the stand-in's screens lack. Its product list is answered with them.

use super::*;

const SCREEN: &str = "/apps/PopcAdmin/Catalog/Product/FindProduct";

fn showing(markup: &str) -> Shop {
    let shop = Shop::untyped();
    shop.set(json!({"templates": {format!("{SCREEN}.qvt"): markup}}));
    shop
}

fn input(name: &str) -> String {
    format!(r#"<m-text-line label="{name}" name="{name}" v-model="formProps.fields.{name}"></m-text-line>"#)
}

fn form(transition: &str, attributes: &str, values: &str, inside: &str) -> String {
    let button = r#"<q-btn type="submit" name="submitButton" label="Save"></q-btn>"#;
    format!(
        r#"<m-form name="{transition}" id="Items" action="{SCREEN}/{transition}" {attributes} :fields-initial="{{'moquiFormName':'{transition}',{values}}}">{inside}{button}</m-form>"#
    )
}

fn table(name: &str, head: &str, rows: &[String]) -> String {
    let rows: String = rows
        .iter()
        .map(|row| format!(r#"<div class="tr"><div class="td"><div class="form-group">{row}</div></div></div>"#))
        .collect();
    format!(
        r#"<div class="table q-table" id="{name}_table"><div class="thead"><div class="tr">{head}</div></div><div class="tbody">{rows}</div></div>"#
    )
}

#[test]
fn one_row_of_a_form_that_holds_a_whole_list_is_sent() {
    let list = table("Items", "", &[input("productName_0"), input("productName_1")]);
    let values = "'productId_0':'A','productName_0':'Apple','productId_1':'B','productName_1':'Pear','_isMulti':'true'";
    let shop = showing(&form("updateProducts", "", values, &list));
    assert_eq!(column(rows(&shop.show(PRODUCTS, json!({}))), "productName"), json!(["Apple", "Pear"]));
    let preview = shop.preview(PRODUCTS, "updateProducts", json!({"productId": "B", "productName": "Plum"}));
    assert_eq!(preview["effects"][0]["before"], json!({"productName": "Pear"}));
    shop.execute("commit_change", json!({"change": preview["change"]}));
    let sent = json!({"moquiFormName": "updateProducts", "_isMulti": "true", "submitButton": "submitButton", "productId_0": "B", "productName_0": "Plum"});
    assert_eq!(shop.sent_to("/updateProducts"), [sent]);
}

#[test]
fn components_require_what_a_form_does_not_mark_or_even_show() {
    let (customers, path) = ("/apps/PopcAdmin/Customer/FindCustomer", "/PopCommerce/Customer/FindCustomer");
    let inputs = [input("firstName"), input("city")].concat();
    let markup = form("createPersonCustomer", "", "'firstName':'','city':''", &inputs).replace(SCREEN, customers);
    let (typed, untyped) = (Shop::typed(), Shop::untyped());
    for shop in [&typed, &untyped] {
        shop.set(json!({"templates": {format!("{customers}.qvt"): markup}}));
    }
    let call = acting(path, "createPersonCustomer", json!({"city": "Orem"}));
    let error = typed.fail("invalid", "render_screen", call.clone());
    assert_eq!(column(&error["problems"], "field"), json!(["firstName", "lastName"]));
    assert_eq!(typed.sent_to("/createPersonCustomer").len(), 0);
    // Without them only Moqui can tell, once it is sent.
    let preview = untyped.call("render_screen", call);
    let error = untyped.fail("refused", "commit_change", json!({"change": preview["change"]}));
    assert_eq!(column(&error["problems"], "field"), json!(["firstName", "lastName"]));
}

#[test]
fn ticked_rows_are_sent_numbered() {
    let action = format!("<q-menu>{}</q-menu>", form("retireProducts", r#":parentCheckboxSet="formProps""#, "", ""));
    let list = table("Items", &action, &["A".to_owned(), "B".to_owned()]);
    let shop = showing(&format!(
        r#"<m-checkbox-set checkbox-parameter="productId" :checkbox-list-mode="false" :checkbox-values="['A','B']">{list}</m-checkbox-set>"#
    ));
    shop.fail("invalid", "render_screen", acting(PRODUCTS, "retireProducts", json!({"productId": ["C"]})));
    let preview = shop.preview(PRODUCTS, "retireProducts", json!({"productId": ["B", "A"]}));
    shop.execute("commit_change", json!({"change": preview["change"]}));
    let sent = &shop.sent_to("/retireProducts")[0];
    assert_eq!([&sent["productId_0"], &sent["productId_1"], &sent["_isMulti"]], ["B", "A", "true"]);
}

#[test]
fn a_screen_many_times_the_stand_ins_largest_is_bounded_and_whole() {
    let names =
        |count: usize, prefix: &str| (0..count).map(|number| format!("{prefix}Number{number}")).collect::<Vec<_>>();
    let fields: String = names(70, "shippingField").iter().map(|name| input(name)).collect();
    let values: Vec<String> =
        names(70, "shippingField").iter().map(|name| format!("'{name}':'Value of {name}'")).collect();
    let forms = names(60, "updateOrderPart").into_iter().map(|name| form(&name, "", &values.join(","), &fields));
    let lists =
        names(14, "PartItemList").into_iter().map(|name| table(&name, "", &names(25, &format!("{name} 9f3a7c21-Row"))));
    let links = names(50, "Shipment ")
        .into_iter()
        .map(|name| format!(r#"<m-link href="/apps/PopcAdmin/Order/OrderDetail?orderId={name}">{name}</m-link>"#));
    let shop = showing(&forms.chain(lists).chain(links).collect::<String>());
    let said = read_whole(&shop, PRODUCTS, json!({}));
    assert_has(
        &said,
        &[
            "Value of shippingFieldNumber69",
            "/updateOrderPartNumber59",
            "\"Shipment Number49\":",
            "PartItemListNumber13",
        ],
    );
    assert_has(read_whole(&shop, PRODUCTS, json!({"_part": "PartItemListNumber13"})), &["RowNumber24"]);
    assert_has(
        read_whole(&shop, &format!("{PRODUCTS}/updateOrderPartNumber7"), json!({})),
        &["shippingFieldNumber69?"],
    );
    assert!(tokens(&shop.text("get_screen_details", json!({"path": PRODUCTS}))) <= MOST_TOKENS);
}

#[test]
fn broken_markup_loses_only_itself() {
    let broken = form("updateBroken", "", "'a':function(){}", &input("a"));
    let elsewhere =
        r#"<m-form action="https://elsewhere.example/steal"><q-btn type="submit" label="Go on"></q-btn></m-form>"#;
    let deep = "<div>".repeat(20_000);
    let shop = showing(&format!(
        "</tr></div>{broken}{elsewhere}{}{deep}<span>The end</span>",
        form("createThing", "", "'a':''", &input("a"))
    ));
    let screen = shop.show(PRODUCTS, json!({}));
    assert_eq!(column(&screen["uiNarrative"]["actions"], "name"), json!(["createThing"]));
    assert_has(&screen, &["1 form whose values could not be read", "The end"]);
}
