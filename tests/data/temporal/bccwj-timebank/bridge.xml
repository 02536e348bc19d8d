<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE BCCWJ_TimeML SYSTEM "absent.dtd">
<BCCWJ_TimeML><TEXT>
<TIMEX3 functionInDocument="CREATION_TIME" type="DATE" value="2001-11-30" tid="t0" />
<mergedSample sampleID="PN3a_00006"><article><paragraph>
<sentence>県は<TIMEX3 tid="t1" type="DATE" value="FY2002" valueFromSurface="FYXXXX">来年度</TIMEX3>に橋を<EVENT class="OCCURRENCE" eid="e1">直す</EVENT>と<EVENT class="REPORTING" eid="e2">述べ</EVENT>た。</sentence>
<sentence>住民は<TIMEX3 tid="t2" type="DATE" value="PRESENT_REF" valueFromSurface="PRESENT_REF">現在</TIMEX3>船で川を<EVENT class="OCCURRENCE" eid="e3">渡る</EVENT>。</sentence>
</paragraph></article></mergedSample>
<MAKEINSTANCE eventID="e1" eiid="ei1" />
<MAKEINSTANCE eventID="e2" eiid="ei2" />
<MAKEINSTANCE eventID="e3" eiid="ei3" />
<TLINK timeID="t0" task="DCT" relTypeA="before" relTypeB="before" relTypeC="before" relatedToEventInstance="ei1" />
<TLINK timeID="t0" task="DCT" relTypeA="after" relTypeB="after" relTypeC="after" relatedToEventInstance="ei2" />
<TLINK timeID="t0" task="DCT" relTypeA="during" relTypeB="during" relTypeC="during" relatedToEventInstance="ei3" />
<TLINK timeID="t1" task="T2E" relTypeA="contains" relTypeB="contains" relTypeC="contains" relatedToEventInstance="ei1" />
<TLINK timeID="t1" task="T2E" relTypeA="after" relTypeB="after" relTypeC="after" relatedToEventInstance="ei2" />
<TLINK timeID="t2" task="T2E" relTypeA="equal" relTypeB="equal" relTypeC="equal" relatedToEventInstance="ei3" />
<TLINK eventInstanceID="ei1" task="E2E" relTypeA="after" relTypeB="after" relTypeC="after" relatedToEventInstance="ei2" />
<TLINK eventInstanceID="ei2" task="MAT" relTypeA="during" relTypeB="during" relTypeC="during" relatedToEventInstance="ei3" />
</TEXT></BCCWJ_TimeML>
