"""Generated flows."""

from hypothesis import strategies as st

from tests.support.flows import each, flow, log, memory, node, notify, post, sub_flow, terminate, wait, when


def blocks(*steps, structures=("then", "if", "fork", "each", "parallel", "repeat")):
    return st.recursive(
        st.sampled_from(steps), lambda block: st.tuples(st.sampled_from(structures), block, block), max_leaves=5
    )


class Drawing:
    """Turns nested blocks into a flow. Each takes and gives `{n}`, the same whatever the timing."""

    def __init__(self, url, child=None):
        self.url, self.child = url, child
        self.nodes, self.routes = {"unknown": terminate("{{ error.code | default(payload.message | default) }}")}, []

    def add(self, source, entry):
        self.nodes[node_id := f"n{len(self.nodes)}"] = entry
        self.routes.append(f"{source} > {node_id}")
        return node_id

    def set(self, source, formula):
        return self.add(source, node("MAPPER", fields={"n": "{{ " + formula + " }}"}, keep=False))

    def file(self, block):
        self.routes.append(f"{self.draw(block, 'start')} > end")
        return flow(";".join(self.routes), **self.nodes)

    def draw(self, block, source):
        return self.step(block, source) if isinstance(block, str) else self.structure(*block, source)

    def step(self, kind, source):
        if kind in {"put", "post"}:
            body = {"n": "{{ payload.n }}", "drawn": "{{ uuid() }}"}
            call = self.add(source, post(f"{self.url}/{kind}", json=body, repeatSafe=kind == "put"))
            self.routes.append(f"{call}:error > unknown")
            return self.set(call, "payload.body.n")
        if kind == "child":
            sub = self.add(source, sub_flow(self.child))
            self.routes.append(f"{sub}:failure > unknown")
            return self.set(f"{sub}:success", "payload.output.n")
        if kind == "notify":
            self.add(source, notify(f"{self.url}/notify", text="Hello"))
        steps = {"wait": wait(0), "count": memory("add", "shared", value=1)}
        return self.set(self.add(source, steps.get(kind, log("At {{ payload.n }}"))), "payload.n * 2 + 1")

    def structure(self, kind, first, second, source):
        if kind == "then":
            return self.draw(second, self.draw(first, source))
        if kind in {"if", "fork"}:
            split = (
                self.add(source, when("{{ payload.n % 2 }}", "=", 0)) if kind == "if" else self.set(source, "payload.n")
            )
            ports = (f"{split}:yes", f"{split}:no") if kind == "if" else (split, split)
            one, other = (self.draw(block, port) for block, port in zip((first, second), ports, strict=True))
            self.routes.append(f"{other} > {(join := self.add(one, node('JOIN')))}")
            return self.set(join, f"payload.{one}.n | default(0) + payload.{other}.n | default(0)")
        items = self.loop_over(parallel=2 if kind == "parallel" else 1)
        loop = self.add(source, node("REPEAT", times=2) if kind == "repeat" else items)
        self.routes.append(f"{self.draw(first, f'{loop}:each')} > {loop}")
        return self.set(f"{loop}:done", "payload.n" if kind == "repeat" else "payload.results | sum('n')")

    def loop_over(self, parallel):
        return each([{"n": "{{ payload.n }}"}, {"n": 7}], parallel=parallel)
