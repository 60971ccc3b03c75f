var a, b, c;
try { a = (new WeakMap()) } catch {}
try { b = (new Array(9).fill().reduce(a => a + a, ({ length: 4000 }))) } catch {}
try { c = (new Proxy([(2 ** 32 - 1)], {})) } catch {}
function onUpdate() { for (;;) try { with (b) a, b, c } catch {} }