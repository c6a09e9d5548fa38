"""Answers each line of {"type", "cdr"} with the fields that rclpy reads there and the bytes that it writes for them."""

import base64
import importlib
import json
import sys

from rclpy.serialization import deserialize_message, serialize_message


def message_class(name):
    package, kind, short = name.split("/")
    module = importlib.import_module(f"{package}.{kind}")
    if kind != "msg":
        module = sys.modules[getattr(module, short.split("_")[0]).__module__]
    return getattr(module, short)


def plain(value):
    if hasattr(value, "get_fields_and_field_types"):
        fields = {name: plain(getattr(value, name)) for name in value.get_fields_and_field_types()}
        return fields.get("uuid", fields)
    if isinstance(value, bytes):
        return value[0]
    if hasattr(value, "tolist"):
        return value.tolist()
    return [plain(item) for item in value] if isinstance(value, list) else value


for line in sys.stdin:
    request = json.loads(line)
    message = deserialize_message(base64.b64decode(request["cdr"]), message_class(request["type"]))
    print(json.dumps({"fields": plain(message), "cdr": base64.b64encode(serialize_message(message)).decode()}))
