var a, b, c;
try { a = (new Proxy([(/(?=.*x)/gsu)], {})) } catch {}
try { b = ('a'.repeat(100) + 'b') } catch {}
try { c = (new Array(9).fill().reduce(a => a + a, (new Uint8Array(0)))) } catch {}
function onUpdate() { for (;;) try { const { x, ...y } = b } catch {} }