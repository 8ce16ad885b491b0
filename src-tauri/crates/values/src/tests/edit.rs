use super::*;

#[test]
fn an_edit_keeps_comments_and_stores_only_overrides() {
    let form = form_of(&[("values.yaml", "a: 1\nb: 2\nimage: {tag: '1'}\nfree:\nlist: []")]);
    let text = set(&form, "# Why\na: 3 # three\n", "/image/tag", "1.10");
    assert_eq!(text, "# Why\na: 3 # three\nimage:\n  tag: \"1.10\"\n");
    assert_eq!(set(&form, &text, "/image/tag", "1"), "# Why\na: 3 # three\n");
    assert_eq!(set(&form, "# Why\na: 3\n", "/a", ""), "# Why\n");
    for (typed, value) in [
        ("1.10", json!("1.10")),
        ("007", json!("007")),
        ("no", json!("no")),
        ("8", json!(8)),
        ("123456789012", json!("123456789012")),
        ("true", json!(true)),
    ] {
        assert_eq!(overrides::parse(&set(&form, "", "/free", typed)).unwrap()["free"], value);
    }
    let wrong = Edit::Set { pointer: "/list".into(), text: "a".into(), kind: Kind::List };
    assert!(matches!(form.edit("", &wrong), Err(EditError::WrongKind(_))));
    assert!(matches!(
        form.edit("image: x", &Edit::Remove { pointer: "/image/tag".into() }),
        Err(EditError::NotAMap(_))
    ));
}

#[test]
fn using_a_default_and_removing_it_are_different_edits() {
    let form = form_of(&[("values.yaml", "a: 1\nb: 2")]);
    let seen = |text: &str| overrides::over_defaults(form.defaults.clone(), &overrides::parse(text).unwrap());
    let removed = form.edit("a: 3\n", &Edit::Remove { pointer: "/b".into() }).unwrap();
    assert_eq!((seen("a: 3"), seen(&removed)), (json!({"a": 3, "b": 2}), json!({"a": 3})));
    assert_eq!(form.edit(&removed, &Edit::Reset { pointer: "/b".into() }).unwrap(), "a: 3\n");
}

#[test]
fn a_key_taken_out_of_a_map_field_does_not_come_back_from_the_default() {
    let form = form_of(&[("values.yaml", "nodeSelector: {os: linux, arch: arm}")]);
    let text = set(&form, "", "/nodeSelector", "os: linux\npool: a");
    assert_eq!(text, "nodeSelector:\n  pool: a\n  arch: null\n");
    assert_eq!(check(&form, &text).changed[0].text.as_deref(), Some("os: linux\npool: a"));
}

#[test]
fn binding_one_key_or_item_keeps_the_others() {
    let form = form_of(&[("values.yaml", "annotations: {a: b}\nzones: [one]")]);
    let bind = |text, pointer: &str, key: Option<&str>| {
        let edit =
            Edit::BindInside { pointer: pointer.into(), key: key.map(Into::into), reference: "${tf:x.y}".into() };
        overrides::parse(&form.edit(text, &edit).unwrap()).unwrap()
    };
    assert_eq!(
        bind("annotations: {c: d}", "/annotations", Some("e/f")),
        json!({"annotations": {"c": "d", "e/f": "${tf:x.y}"}})
    );
    assert_eq!(bind("", "/zones", None), json!({"zones": ["one", "${tf:x.y}"]}));
}

#[test]
fn random_edits_change_their_own_value_and_keep_the_comments_of_others() {
    let form = form_of(&[("values.yaml", "a: {b: d, c: {d: d, 'e.f/g': d}}\nh: d\nno: d\nkept: d")]);
    let words =
        ["", "x", "1", "no", "a: b", " #c", "\n", "'", "\"", "é港", "${HOME}", "- ", "\t", "\\", "*a", "\u{85}"];
    let mut random = fastrand::Rng::with_seed(6);
    for _ in 0..200 {
        let (mut text, mut model) = ("# Top\nkept: 1 # Beside\n".to_owned(), json!({"kept": 1}));
        for _ in 0..12 {
            let pointer = form.fields[random.usize(..5)].pointer.clone();
            let typed: String = (0..random.usize(..4)).map(|_| words[random.usize(..words.len())]).collect();
            let (edit, value) = match random.u8(..4) {
                0 => (Edit::Reset { pointer: pointer.clone() }, None),
                1 => (Edit::Remove { pointer: pointer.clone() }, Some(Value::Null)),
                _ => (
                    Edit::Set { pointer: pointer.clone(), text: typed.clone(), kind: Kind::String },
                    Some(typed.into()),
                ),
            };
            text = form.edit(&text, &edit).unwrap_or_else(|error| panic!("{error} {edit:?}\n{text}"));
            match value {
                Some(value) => crate::edit::set(&mut model, &pointer, value).unwrap(),
                None => drop(crate::edit::unset(&mut model, &pointer)),
            }
            assert_eq!(overrides::parse(&text).unwrap(), model);
            assert!(text.starts_with("# Top\nkept: 1 # Beside\n"), "{text}");
        }
    }
}
