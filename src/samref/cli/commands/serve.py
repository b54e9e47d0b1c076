"""`samref serve`."""

from typing import Annotated

from typer import Option

import samref
from samref.cli import options
from samref.cli.console import print_messages
from samref.errors import require_extra
from samref.utils.concurrency import get_cpu_count


def serve(
    host: Annotated[str, Option(help="Address to listen on.")] = "127.0.0.1",
    port: Annotated[int, Option(min=0, max=65535, help="Port; 0 picks a free one.")] = 8000,
    max_bytes: Annotated[
        int, Option(min=1, help="Maximum size of a request body, in bytes.")
    ] = 2_000_000,
    max_queue: Annotated[
        int, Option(min=0, help="Maximum number of uploading and queued requests.")
    ] = 64,
    read_timeout: Annotated[
        int, Option(min=1, help="Seconds to wait for a request's headers, and for its body.")
    ] = 30,
    shutdown_timeout: Annotated[
        int, Option(min=0, help="Seconds to let requests finish after SIGTERM or Ctrl-C.")
    ] = 5,
    language: options.TextLanguage = "auto",
    resolver: options.ResolverName = "neural",
    model: options.ModelName = "small",
    singletons: options.Singletons = False,
    relations: options.RelationMode = "split",
    jobs: options.Jobs = None,
    min_confidence: options.MinConfidence = 0,
    entities: options.KnownEntitiesFile = None,
    knowledge: options.KnowledgeDirectory = None,
    device: options.Device = "cpu",
) -> None:
    """Serve an HTTP API, and a web page for trying it."""
    with require_extra("serve", "the server"):
        from samref.integrations.server.app import create_app
        from samref.integrations.server.runner import create_listening_socket, run_server

    pipeline = samref.load(
        resolver,
        model,
        language,
        singletons=singletons,
        jobs=1,
        knowledge=knowledge,
        min_confidence=min_confidence,
        entities=entities,
        device=device,
        relations=relations,
    )
    pipeline.warm_up()
    app = create_app(pipeline, jobs or get_cpu_count(), max_bytes, max_queue, read_timeout)
    with create_listening_socket(host, port) as listener:
        url_host = f"[{host}]" if ":" in host else host
        print_messages(f"listening on http://{url_host}:{listener.getsockname()[1]}")
        run_server(app, listener, read_timeout, shutdown_timeout)
