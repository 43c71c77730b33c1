"""Browsers, which make their own connections. See redirect/browsers.ts."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Any

from .patching import Function, after_import, wrap
from .policy import Policy

_DRIVEN = r"--remote-debugging-(port|pipe)\b"
_PROXY_FLAG = r"--(no-proxy-server|proxy-(server|bypass-list|pac-url|auto-detect))\b"


def _without_proxy(args: Sequence[Any]) -> list[Any]:
    # ChromeDriver takes a flag without its dashes too.
    return [arg for arg in args if not re.match(_PROXY_FLAG, f"--{str(arg).lstrip('-')}")]


def lead_browsers_to_proxy(flags: list[str]) -> None:
    """Playwright needs nothing here, since it starts its browser from a Node process."""

    def is_driven(arg: object) -> bool:
        return isinstance(arg, str) and bool(re.match(_DRIVEN, arg))

    def patch_subprocess(subprocess: Any) -> None:
        @wrap(subprocess.Popen, "__init__")
        def _(original: Function, child: object, args: Any, *rest: Any, **kwargs: Any) -> None:
            if isinstance(args, (list, tuple)) and any(map(is_driven, args)):
                args = [*_without_proxy(args), *flags]
            original(child, args, *rest, **kwargs)

    def patch_selenium(module: Any) -> None:
        @wrap(module.WebDriver, "start_session")
        def _(original: Function, driver: object, capabilities: Any, *args: Any, **kwargs: Any) -> Any:
            # Without a service, the browser is on a grid, which the owner has had to allow.
            for name in ("goog:chromeOptions", "ms:edgeOptions") if hasattr(driver, "service") else ():
                if options := capabilities.get(name):
                    options = {**options, "args": [*_without_proxy(options.get("args", [])), *flags]}
                    capabilities = {**capabilities, name: options}
            return original(driver, capabilities, *args, **kwargs)

    after_import("subprocess", patch_subprocess)
    after_import("selenium.webdriver.remote.webdriver", patch_selenium)


def guard_owners_browser(policy: Policy) -> None:
    """It has the owner's logins: pywhatkit opens WhatsApp Web in it, and then presses Enter."""

    def patch(module: Any) -> None:
        from urllib.parse import urlsplit

        def check(url: str) -> None:
            parts = urlsplit(url if re.match(r"\w+:(?!\d)", url) else f"//{url}")
            if parts.hostname:
                policy.check(parts.hostname, parts.port or (80 if parts.scheme == "http" else 443))

        @wrap(module, "open")
        def _open(original: Function, url: str, *args: Any, **kwargs: Any) -> Any:
            check(url)
            return original(url, *args, **kwargs)

        for browser in [each for each in vars(module).values() if isinstance(each, type)]:

            @wrap(browser, "open")
            def _open_in(original: Function, self: object, url: str, *args: Any, **kwargs: Any) -> Any:
                check(url)
                return original(self, url, *args, **kwargs)

    after_import("webbrowser", patch)
