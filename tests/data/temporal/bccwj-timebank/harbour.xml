<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE BCCWJ_TimeML SYSTEM "absent.dtd">
<BCCWJ_TimeML><TEXT>
<TIMEX3 functionInDocument="CREATION_TIME" type="DATE" value="2003-07-01" tid="t0" />
<mergedSample sampleID="PN1b_00002"><article><paragraph>
<sentence>船は<TIMEX3 tid="t1" type="DATE" value="2003-06" valueFromSurface="XXXX-XX">先月</TIMEX3>港を<EVENT class="OCCURRENCE" eid="e1">出</EVENT>て、島に<EVENT class="OCCURRENCE" eid="e2">着い</EVENT>た。</sentence>
<sentence><TIMEX3 tid="t2" type="DATE" value="PAST_REF" valueFromSurface="PAST_REF">かつて</TIMEX3><EVENT class="STATE" eid="e3">栄え</EVENT>た市場が<TIMEX3 type="DATE">夏</TIMEX3>に<EVENT class="OCCURRENCE" eid="e4">開く</EVENT>。</sentence>
</paragraph></article></mergedSample>
<MAKEINSTANCE eventID="e1" eiid="ei1" />
<MAKEINSTANCE eventID="e2" eiid="ei2" />
<MAKEINSTANCE eventID="e3" eiid="ei3" />
<MAKEINSTANCE eventID="e4" eiid="ei4" />
<TLINK timeID="t0" task="DCT" relTypeA="after" relTypeB="after" relTypeC="after" relatedToEventInstance="ei1" />
<TLINK timeID="t0" task="DCT" relTypeA="after" relTypeB="after" relTypeC="after" relatedToEventInstance="ei2" />
<TLINK timeID="t0" task="DCT" relTypeA="after" relTypeB="after" relTypeC="after" relatedToEventInstance="ei3" />
<TLINK timeID="t0" task="DCT" relTypeA="before" relTypeB="before" relTypeC="before" relatedToEventInstance="ei4" />
<TLINK timeID="t1" task="T2E" relTypeA="contains" relTypeB="contains" relTypeC="contains" relatedToEventInstance="ei1" />
<TLINK timeID="t2" task="T2E" relTypeA="equal" relTypeB="equal" relTypeC="equal" relatedToEventInstance="ei3" />
<TLINK eventInstanceID="ei1" task="E2E" relTypeA="before" relTypeB="before" relTypeC="before" relatedToEventInstance="ei2" />
<TLINK eventInstanceID="ei2" task="E2E" relTypeA="after" relTypeB="after" relTypeC="after" relatedToEventInstance="ei3" />
<TLINK eventInstanceID="ei3" task="E2E" relTypeA="before" relTypeB="before" relTypeC="before" relatedToEventInstance="ei4" />
<TLINK eventInstanceID="ei2" task="MAT" relTypeA="before" relTypeB="before" relTypeC="before" relatedToEventInstance="ei4" />
</TEXT></BCCWJ_TimeML>
