import pytest
from support import SHOP, arena

from arena.arenas import load_arena, load_arenas
from arena.arenas.format.model import Arena
from arena.errors import InputError


@pytest.fixture
def load(tmp_path):
    def load(content):
        path = tmp_path / "shop.yaml"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return load_arena(str(path))

    return load


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (
            "instructions:",
            "instruction:",
            "shop.yaml:2: instruction: unknown key 'instruction'. Did you mean 'instructions'?",
        ),
        (
            "- calculator",
            "- calculater",
            "shop.yaml:4: tools[0]: no built-in tool is named 'calculater'. Did you mean 'calculator'?",
        ),
        ("    input: How many A1 are left?\n", "", "shop.yaml:14: items[0]: `input` is missing"),
        (
            "{stock: 1}",
            "{stok: 1}",
            "shop.yaml:21: items[0].checks[1]: unknown tool 'stok'. Did you mean 'stock'?",
        ),
        ("- contains:", "- contain:", "shop.yaml:20: items[0].checks[0].contain: unknown key"),
        ("      - say: 17 are left.\n", "", "shop.yaml:16: items[0].script: it must end with an answer"),
        ("type: string", "type: text", "shop.yaml:7: tools[1].parameters: not a JSON Schema"),
        ("required: [sku]", "required: [skew]", "'skew' is required, but is not a property"),
        ("when: {sku: A1}", "when: {sku: 1}", "a `when` can never match"),
        ("name: stock ", "name: in.stock ", "shop.yaml:5: tools[1].name: providers take only"),
        ("name: shop", "name: shop\nname: other", "shop.yaml:2: the key 'name' is given twice"),
        ("    input: How", "\tinput: How", "shop.yaml:15: not valid YAML"),
        ('contains: "17"', 'matches: "(17"', "not a regular expression"),
        ("say: 17 are left.", "{say: Hi, hang: true}", "give exactly one of: call, say"),
        (
            "items:\n",
            "items:\n  - {id: stock-01, input: Hi, script: [say: Hi]}\n",
            "'stock-01' is used twice",
        ),
        ("say: 17 are left.", "delegate: {to: writer, task: Go.}", "'writer' is not a delegate here"),
        (SHOP, "", "the file is empty"),
        (SHOP, "- a list", "expected `key: value` pairs"),
        (SHOP, "a: " + "[" * 99 + "]" * 99, "nested more than 64 deep"),
        (SHOP, "a: &a [*a]", "an alias holds itself"),
        (
            SHOP,
            "k0: &k0 [x]\n" + "".join(f"k{n + 1}: &k{n + 1} [{f'*k{n}, ' * 9}]\n" for n in range(12)),
            "aliases",
        ),
    ],
    ids=lambda value: value[:30],
)
def test_a_fault_gets_its_file_place_and_cause(load, old, new, message):
    with pytest.raises(InputError) as error:
        load(SHOP.replace(old, new))
    assert message in str(error.value)


@pytest.mark.parametrize(
    "saved",
    [SHOP.encode("utf-8-sig"), SHOP.encode("utf-16"), SHOP.replace("\n", "\r\n"), f"---\n{SHOP}\n\n...\n"],
    ids=["byte-order mark", "UTF-16", "CRLF", "document marks"],
)
def test_a_file_as_people_save_it_is_the_same_arena(load, saved):
    assert load(saved).content_hash() == load(SHOP).content_hash()


@pytest.mark.parametrize("spelling", ["no", "1.10", "010", "12:30", "2027-01-02", "17", "1e3"])
def test_unquoted_text_keeps_its_spelling(load, spelling):
    assert load(SHOP.replace('"17"', spelling)).items[0].checks[0].contains == spelling


def test_another_encoding_gets_a_message(load):
    with pytest.raises(InputError, match="save it as UTF-8"):
        load(SHOP.replace("Answer", "Réponds").encode("cp1252"))


def test_references_in_a_schema_are_written_in_place(load):
    schema = "properties: {sku: {$ref: '#/$defs/Sku'}}\n      $defs: {Sku: {type: string}}"
    loaded = load(SHOP.replace("properties: {sku: {type: string, description: Product code.}}", schema))
    assert loaded.tools[1].properties == {"sku": {"type": "string"}}


def test_built_in_arenas_survive_the_store():
    for built_in in load_arenas(["all"]):
        assert Arena.model_validate_json(built_in.to_json()).model_dump() == built_in.model_dump()


def test_validate_points_out_a_slip_that_would_be_played_as_a_fault(tmp_path):
    (tmp_path / "shop.yaml").write_text(SHOP.replace("tool: stock", "tool: stok"))
    assert "no tool named 'stok'. Did you mean 'stock'?" in arena("validate", tmp_path / "shop.yaml").stdout
