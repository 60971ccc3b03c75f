var a, b, c;
try { a = ('head') } catch {}
try { b = (new RegExp((new Array(0).fill().reduce(f => f.bind(), Object)), 'giu')) } catch {}
try { c = ((1n << BigInt(4000)) - 1n) } catch {}
function onUpdate() { for (;;) try { `${c}${a}` } catch {} }