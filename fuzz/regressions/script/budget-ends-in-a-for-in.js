var a, b, c;
try { a = ('['.repeat(4000)) } catch {}
try { b = (undefined) } catch {}
try { c = (/(?=.*x)/gsu) } catch {}
function onUpdate() { for (;;) try { for (const k in a); } catch {} }