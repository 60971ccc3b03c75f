var a, b, c;
try { a = ({ get length() { return 100 } }) } catch {}
try { b = (Symbol(((() => 0).bind(null, ...new Array(4000))))) } catch {}
try { c = (new Uint8Array(100)) } catch {}
function onUpdate() { for (;;) try { (Math.sumPrecise).call(b, c) } catch {} }