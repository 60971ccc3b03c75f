var a, b, c;
try { a = (new Array(2e6)) } catch {}
try { b = (/(a+)+$/g) } catch {}
try { c = (new Map(new Array(2 ** 53).entries())) } catch {}
function onUpdate() { for (;;) try { (Array.prototype.push).call(a, c, c) } catch {} }