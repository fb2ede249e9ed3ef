import json
import re

from django.core.management import call_command


def test_the_schema_is_valid_without_a_warning_and_describes_each_operation(tmp_path):
    file = tmp_path / "schema.json"

    call_command("spectacular", "--validate", "--fail-on-warn", format="openapi-json", file=file)

    schema = json.loads(file.read_text())
    for operation in (each for path in schema["paths"].values() for each in path.values()):
        name = operation["operationId"]
        assert re.fullmatch(r"(list|get|download|create|set|update|delete)_[a-z_]+", name)
        assert len(operation["summary"]) <= 85, name
        assert "/Error" in json.dumps(operation["responses"]["5XX"])
        parameters = {each["name"] for each in operation.get("parameters", ())}
        assert name.startswith("list_") == ({"page", "page_size"} <= parameters), name
    purchases = schema["paths"]["/api/v1/purchases/"]["get"]
    assert purchases["tags"] == ["Purchases"]
    assert "state" in [each["name"] for each in purchases["parameters"]]
    assert schema["components"]["schemas"]["SettingsRequest"]["required"] == ["revision"]
