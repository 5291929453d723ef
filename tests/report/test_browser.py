import html
import json
import os
import re
import shutil
import subprocess

import pytest

from molglot.report import write_report

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
MARKUP = '"></pre></script><script>document.title="ran"</script><img id="injected">{{ 7 * 7 }}'

# The page admits no script but its own, so it is worked from a frame around it.
PROBE = """<!doctype html><output></output>
<iframe src="report.html" width="1200" height="900"></iframe>
<script>
onload = () => {
  const page = frames[0].document;
  const all = (selector) => [...page.querySelectorAll(selector)];
  const choose = (name, value) => {
    const select = page.querySelector(`select[name=${name}]`);
    select.value = value;
    select.dispatchEvent(new Event("change"));
    const visible = all(".failure").filter((card) => card.offsetHeight).length;
    return [visible, Number(page.getElementById("shown").textContent)];
  };
  const [reference, answer] = ["reference", "answer"].map((role) =>
    page.querySelector(`.failure .${role} img`).getBoundingClientRect());
  document.querySelector("output").textContent = JSON.stringify({
    title: page.title,
    text: page.body.innerText,
    outputs: all(".output").map((each) => each.textContent),
    injected: all("#injected").length,
    plots: all(".plot").length,
    broken: all("img").filter((each) => !each.naturalWidth).length,
    links: all("[src], [href]").map((each) =>
      (each.getAttribute("src") ?? each.getAttribute("href")).slice(0, 5)),
    sideBySide: reference.top === answer.top && reference.right <= answer.left,
    fits: page.documentElement.scrollWidth <= 1200,
    filtered: [
      choose("status", ""),
      choose("status", "cut off"),
      choose("run", page.querySelector(".failure:last-child").dataset.run),
      choose("status", ""),
    ],
  });
};
</script>"""


def seen_in_chromium(folder):
    (folder / "probe.html").write_text(PROBE)
    as_root = hasattr(os, "geteuid") and os.geteuid() == 0
    command = [
        *(CHROMIUM, "--headless", "--disable-gpu", "--disable-quic", "--no-first-run"),
        *("--disable-background-networking", "--disable-component-update", "--disable-sync"),
        *("--host-resolver-rules=MAP * ~NOTFOUND", "--allow-file-access-from-files"),
        *["--no-sandbox"] * as_root,
        *(f"--user-data-dir={folder / 'profile'}", "--dump-dom", (folder / "probe.html").as_uri()),
    ]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=90, check=True)
    seen = re.search(r"<output>(.+)</output>", done.stdout)
    assert seen, done.stderr
    return json.loads(html.unescape(seen[1]))


@pytest.mark.skipif(not CHROMIUM, reason="chromium is not on PATH")
def test_the_page_works_in_chromium(result, tmp_path):
    def line(index):
        return {"output": MARKUP + "\ud800", "status": "ok" if index else "cut off"}

    runs = [
        result("a", [0] * 4 + [1] * 6, {"model": "plain"}, line=line, notes=[MARKUP]),
        result("b", [0] * 3 + [1] * 7, {"model": MARKUP}, line=line),
    ]
    write_report(runs, tmp_path / "report.html")
    seen = seen_in_chromium(tmp_path)

    for words in ("0.600", "chance 0.125", "+0.100", "within noise", f"model={MARKUP}"):
        assert words in seen["text"]
    assert (seen["title"], seen["injected"]) == ("molglot report: generation", 0)
    assert seen["outputs"] == [MARKUP + "\ufffd"] * 7
    assert (seen["plots"], seen["broken"]) == (1, 0)
    assert all(link.startswith(("data:", "#")) for link in seen["links"])
    assert seen["sideBySide"] and seen["fits"]
    assert seen["filtered"] == [[7, 7], [2, 2], [1, 1], [3, 3]]
