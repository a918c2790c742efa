"""The lines of views at the top and of keys at the bottom.

Textual's own footer mounts a widget for each key whenever the focus moves, which doubled the time to change view.
"""

from collections.abc import Mapping

from rich.style import Style
from rich.text import Text
from textual.binding import ActiveBinding
from textual.reactive import reactive
from textual.widgets import Static

from lab.views.tui.tabs import TITLES


class _Bar(Static):
    auto_links = reactive(False)  # what can be clicked keeps its own colours


class ViewBar(_Bar):
    def show(self, shown: str, offered: Mapping[str, str]) -> None:
        tabs = Text()
        for digit, name in enumerate(TITLES, 1):
            title = offered.get(name)
            tab = Text.assemble((f" {digit} ", "bold"), f"{title} ", style="bold reverse" if name == shown else "")
            tabs.append(_clickable(tab, f"view({name!r})") if name in offered else "")
        tabs.rstrip_end(self.size.width)
        self.update(tabs, layout=False)


class KeyBar(_Bar):
    def on_mount(self) -> None:
        self.screen.bindings_updated_signal.subscribe(self, lambda _: self._show())

    def on_resize(self) -> None:
        self._show()

    def _show(self) -> None:
        keys = [
            _clickable(
                Text.assemble((self.app.get_key_display(binding), "bold yellow"), f" {binding.description}"),
                f"simulate_key({binding.key!r})",
            )
            for binding in {active.binding.action: active.binding for active in self._offered()}.values()
        ]
        roomy = Text("  ").join(keys)
        self.update(Text(" ") + (roomy if roomy.cell_len < self.size.width else Text(" ").join(keys)), layout=False)

    def _offered(self) -> list[ActiveBinding]:
        return [active for active in self.screen.active_bindings.values() if active.binding.show]


def _clickable(text: Text, action: str) -> Text:
    text.stylize(Style(meta={"@click": f"app.{action}"}))
    return text
