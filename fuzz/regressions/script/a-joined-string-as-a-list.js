var a, b, c;
try { a = (new ArrayBuffer(0, { maxByteLength: 2e5 })) } catch {}
try { b = (new Date()) } catch {}
try { c = ('a'.repeat(2e5) + 'b') } catch {}
function onUpdate() { for (;;) try { (Array.prototype.keys).call(c, b) } catch {} }