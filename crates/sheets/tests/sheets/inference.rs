//! Objects, keys, choices and relations.

use docent_sheets::{Input, Plan};
use serde_json::json;

use crate::support::*;

fn files(texts: &[(&str, &str)]) -> Vec<Input> {
    texts.iter().map(|(name, text)| file(&format!("{name}.csv"), text)).collect()
}

#[test]
fn keys() {
    for (text, given, key) in [
        ("name,ITEMID\na,1\nb,2", "", "id"),
        ("a,b,c,d,e,item_id\nx,x,x,x,x,1\nx,x,x,x,x,2", "", "id"),
        ("weight,height\n1,2\n3,4", "", ""),
        ("item_id,n\n1,2\n1,4\n2,4", "", ""),
        ("code,name\n1.0,a\n1.1,b", "", ""),
        ("order_id,line,n\n1,1,5\n1,2,5\n2,1,5", "", "order_id line"),
        ("shop_id,buyer_id,day\n1,1,2024-01-01\n1,2,2024-01-01\n2,1,2024-01-01", "", ""),
        ("email,n\na@b.co,1\nc@d.co,1", "key=email", "email"),
        ("name,n\na,1\nb,1", "map=name=id", "id"),
    ] {
        assert_eq!(csv(text, given).only().key.join(" "), key, "{text}");
    }
    assert_eq!(csv("Invoice No,n\nINV-0041,1\nINV-0042,1", "").plan.objects[0]["idFormat"], "INV-{0000}");
}

#[test]
fn choices_are_closed_sets() {
    let row =
        |n: usize| format!("{},{},{}\n", ["open", "done"][n % 2], ["Rome", "Oslo"][n % 2], ["Al Bo", "Cy Do"][n % 2]);
    let text = |rows| format!("status,city,seller\n{}", (0..rows).map(row).collect::<String>());
    assert_eq!(csv(text(100), "").types("item"), "choice text text");
    assert_eq!(csv(text(4), "types=city=choice").types("item"), "text choice text");
}

#[test]
fn relations() {
    let inputs = files(&[
        ("sales", "id,product_id,quantity,sold_by,buyer\n1,1.0,1,2,ACME\n2,2.0,2,1,BOLT\n3,-,2,1,ACME"),
        ("products", "id,name,sales\n1,Nut,2\n2,Bolt,1"),
        ("employees", "id,name,manager,level\n1,Ada,,1\n2,Bob,1,2"),
        ("firms", "code,title\nACME,Acme\nBOLT,Bolt"),
    ]);
    let import = import(&inputs, "");
    assert_eq!(import.types("sale"), "text product integer employee firm");
    assert_eq!(import.types("product"), "text text integer");
    assert_eq!(import.types("employee"), "text text employee integer");
    assert_eq!(shown(import.plan.loads.last().unwrap()), "1|1|1|2|ACME / 2|2|2|1|BOLT / 3|null|2|1|ACME");
}

#[test]
fn a_stray_reference_is_a_bad_row() {
    let inputs = files(&[("sales", "id,product_id\n1,1\n2,2\n3,9"), ("products", "id,name\n1,Nut\n2,Bolt")]);
    let error = try_import(&inputs, "").err().unwrap();
    assert_eq!(error.problems[0].field, "sales.csv row 4, column \"product_id\"");
    assert_eq!(import(&inputs, "types=product_id=text").types("sale"), "text text");
}

#[test]
fn cycles_load() {
    let inputs = files(&[("teams", "id,player_id\n1,7\n2,8"), ("players", "id,team_id\n7,1\n8,2")]);
    assert_eq!(import(&inputs, "").types("team"), "text player");
}

#[test]
fn files_with_the_same_columns_are_one_object() {
    let months = import(&files(&[("sales_jan", "item,n\na,1"), ("sales_feb", "N;Item\n2;b")]), "");
    assert_eq!(shown(months.load("sale")), "a|1 / b|2");
    let lookalikes = import(&files(&[("colors", "id,name\n1,Red"), ("sizes", "id,name\n1,Big")]), "");
    assert_eq!(shown(lookalikes.load("size")), "1|Big");
    let forced = import(&files(&[("a", "x,y\n1,2"), ("b", "x,z\n3,4")]), "object=thing");
    assert_eq!(shown(forced.load("thing")), "1|2|null / 3|null|4");
}

#[test]
fn new_objects_fit_beside_existing_ones() {
    let order = json!({"name": "order", "properties": [{"name": "note"}]});
    let inputs = files(&[("2024 orders", "a,b\nx,y"), ("Заказы", "c,d\nx,y")]);
    let plan = Plan::new(&inputs, &app(json!({"name": "a", "objects": [order]})), &options("")).unwrap();
    let grown = app(json!({"name": "a", "objects": [order, plan.objects[0], plan.objects[1]]}));
    assert!(Plan::new(&inputs, &grown, &options("")).unwrap().objects.is_empty());
}
