import re

from support import CHECKOUT


def test_the_examples_run_and_their_assertions_hold(tmp_path, monkeypatch):
    manual = CHECKOUT / "docs/python.md"
    blocks = re.findall(r"```python\n(.*?)```", manual.read_text(encoding="utf-8"), re.DOTALL)
    monkeypatch.chdir(tmp_path)
    exec(compile("".join(blocks), manual.name, "exec"), {})
    assert len(blocks) >= 5 and (tmp_path / "price.zip").is_file()
