<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE BCCWJ_TimeML SYSTEM "absent.dtd">
<BCCWJ_TimeML><TEXT>
<TIMEX3 functionInDocument="CREATION_TIME" type="DATE" value="2002-10-20" tid="t0" />
<mergedSample sampleID="PN2a_00004"><article><paragraph>
<sentence>選手は<TIMEX3 tid="t1" type="DATE" value="2002-10-19" valueFromSurface="XXXX-XX-19">十九日</TIMEX3>に<EVENT class="OCCURRENCE" eid="e1">走っ</EVENT>て<EVENT class="OCCURRENCE" eid="e2">勝っ</EVENT>た。</sentence>
<sentence><TIMEX3 tid="t2" type="DATE" value="2002-W43" valueFromSurface="XXXX-WXX">来週</TIMEX3>も試合に<EVENT class="OCCURRENCE" eid="e3">出る</EVENT>。</sentence>
</paragraph></article></mergedSample>
<MAKEINSTANCE eventID="e1" eiid="ei1" />
<MAKEINSTANCE eventID="e2" eiid="ei2" />
<MAKEINSTANCE eventID="e3" eiid="ei3" />
<TLINK timeID="t0" task="DCT" relTypeA="after" relTypeB="after" relTypeC="after" relatedToEventInstance="ei1" />
<TLINK timeID="t0" task="DCT" relTypeA="after" relTypeB="after" relTypeC="after" relatedToEventInstance="ei2" />
<TLINK timeID="t0" task="DCT" relTypeA="before" relTypeB="before" relTypeC="before" relatedToEventInstance="ei3" />
<TLINK timeID="t1" task="T2E" relTypeA="contains" relTypeB="contains" relTypeC="contains" relatedToEventInstance="ei1" />
<TLINK timeID="t2" task="T2E" relTypeA="contains" relTypeB="contains" relTypeC="contains" relatedToEventInstance="ei3" />
<TLINK eventInstanceID="ei1" task="E2E" relTypeA="meets" relTypeB="meets" relTypeC="meets" relatedToEventInstance="ei2" />
<TLINK eventInstanceID="ei2" task="E2E" relTypeA="before" relTypeB="before" relTypeC="before" relatedToEventInstance="ei3" />
<TLINK eventInstanceID="ei2" task="MAT" relTypeA="before" relTypeB="before" relTypeC="before" relatedToEventInstance="ei3" />
</TEXT></BCCWJ_TimeML>
