<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE BCCWJ_TimeML SYSTEM "absent.dtd">
<BCCWJ_TimeML><TEXT>
<TIMEX3 functionInDocument="CREATION_TIME" type="DATE" value="2005-03-15" tid="t0" />
<mergedSample sampleID="PN2b_00005"><article><paragraph>
<sentence>祖母は<TIMEX3 tid="t1" type="SET" value="XXXX-SP" valueFromSurface="XXXX-SP">春</TIMEX3>に種を<EVENT class="OCCURRENCE" eid="e1">まい</EVENT>て花を<EVENT class="OCCURRENCE" eid="e2">育てる</EVENT>。</sentence>
<sentence><TIMEX3 tid="t2" type="DATE" value="2005-03-15" valueFromSurface="XXXX-XX-XX">今日</TIMEX3>は庭で<EVENT class="OCCURRENCE" eid="e3">休ん</EVENT>でいた。</sentence>
</paragraph></article></mergedSample>
<MAKEINSTANCE eventID="e1" eiid="ei1" />
<MAKEINSTANCE eventID="e2" eiid="ei2" />
<MAKEINSTANCE eventID="e3" eiid="ei3" />
<TLINK timeID="t0" task="DCT" relTypeA="vague" relTypeB="vague" relTypeC="vague" relatedToEventInstance="ei1" />
<TLINK timeID="t0" task="DCT" relTypeA="during" relTypeB="during" relTypeC="during" relatedToEventInstance="ei2" />
<TLINK timeID="t0" task="DCT" relTypeA="after" relTypeB="after" relTypeC="after" relatedToEventInstance="ei3" />
<TLINK timeID="t1" task="T2E" relTypeA="contains" relTypeB="contains" relTypeC="contains" relatedToEventInstance="ei1" />
<TLINK timeID="t2" task="T2E" relTypeA="contains" relTypeB="contains" relTypeC="contains" relatedToEventInstance="ei3" />
<TLINK eventInstanceID="ei1" task="E2E" relTypeA="before" relTypeB="before" relTypeC="before" relatedToEventInstance="ei2" />
<TLINK eventInstanceID="ei2" task="MAT" relTypeA="contains" relTypeB="contains" relTypeC="contains" relatedToEventInstance="ei3" />
</TEXT></BCCWJ_TimeML>
