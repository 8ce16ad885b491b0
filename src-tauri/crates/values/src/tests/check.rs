use super::*;

#[test]
fn issues_point_at_the_field_and_quote_no_value() {
    let (form, complete) = (umbrella(), "owner: a\ncluster: b\n");
    assert_eq!(issues(&form, ""), ["cluster: The chart requires this.", "owner: The chart requires this."]);
    assert_eq!(issues(&form, &format!("{complete}undocumented: 1\ncache: {{port: x}}\nglobal: {{a: 1}}")), [""; 0]);
    assert_eq!(
        issues(&form, &format!("{complete}cache: {{enabled: true, port: x}}")),
        [r#"cache.port: This is not of type "integer"."#]
    );
    let short = check(&form, &format!("{complete}password: hunter2 # é"));
    assert_eq!(
        (short.issues[0].line, short.issues[0].message.contains("hunter2"), &short.secrets[..]),
        (Some(3), false, &[(30, 37)][..])
    );
    assert_eq!(issues(&form, &format!("{complete}password: {MASK}")), [""; 0]);
    assert_eq!(
        issues(&form, &format!("{complete}replicaCount: abc")),
        ["replicaCount: This is text, and its default is a number."]
    );

    for (wrong, right) in [
        ("replicas: 2", "replicaCount: 2"),
        ("image: {tga: x}", "image: {tag: x}"),
        ("image.tag: x", "image: {tag: x}"),
    ] {
        let text = format!("{complete}{wrong}");
        let (_, fix) = check(&form, &text).issues.remove(0).fix.unwrap();
        assert_eq!(overrides::parse(&form.edit(&text, &fix).unwrap()), overrides::parse(&format!("{complete}{right}")));
    }
}

#[test]
fn helms_errors_are_traced_to_a_field() {
    let form = umbrella();
    for (error, pointer) in [
        ("execution error at (shop/templates/all.yaml:2:40): A host is needed", Some("/tls/host")),
        ("shop:\n- at '': missing property 'owner'", Some("/owner")),
        ("cache:\n- at '/port': got string, want integer", Some("/cache/port")),
        ("execution error at (x): set .Values.image.tag, please.", Some("/image/tag")),
        ("execution error at (x): the mode is wrong", None),
    ] {
        assert_eq!(form.blame(error).as_deref(), pointer, "{error}");
    }
}
