"""Has every TLS client trust the gateway's authority, whether it asks the system, certifi or a file."""

from __future__ import annotations

from typing import Any

from .patching import Function, after_import, wrap


def trust_authority(certificate_path: str) -> None:
    def patch(ssl: Any) -> None:
        @wrap(ssl.SSLContext, "wrap_socket", "wrap_bio")
        def _(original: Function, context: Any, *args: Any, **kwargs: Any) -> Any:
            # A server that trusted it would accept its certificates from clients.
            if context.protocol != ssl.PROTOCOL_TLS_SERVER and not hasattr(context, "_trusts_threadlab"):
                context.load_verify_locations(certificate_path)
                context._trusts_threadlab = True
            return original(context, *args, **kwargs)

    after_import("ssl", patch)
