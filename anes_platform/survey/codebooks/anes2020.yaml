# The variables, topics and sample of Miranda and Balbi, "Simulating Public Opinion" (Entropy 27(9),
# 923, 2025). Value labels and questions are ANES's; the sentences are written from those labels.
name: ANES 2020 Time Series
citation: >-
  American National Election Studies. ANES 2020 Time Series Study Full Release, February 10, 2022
  version. www.electionstudies.org

id: V200001

# The post-election design of the fresh sample, which is what `exclude` leaves.
design:
  weight: V200015b
  stratum: V200015d
  unit: V200015c

refuse:
  - column: version
    contains: "20210324"
    reason: >-
      It is the preliminary release, in which V202531, V202533 and V202534 are different questions
      under the same names. Download the full release (anes_timeseries_2020_csv_20220210.zip) from
      electionstudies.org.

exclude:
  - column: V200003
    codes: [2]
    reason: 2016 panel
    labels:
      2: ANES 2016-2020 Panel
      3: "3Ar1 Fresh sample: web only, replicate 1"
      4: "3Ar2 Fresh sample: web only, replicate 2"
      5: "3B Fresh sample: web or phone"
      6: "3C Fresh sample: video, web, or phone"

missing:
  -9: Refused
  -8: Don't know
  -7: No post-election data, deleted due to incomplete interview
  -6: No post-election interview
  -5: Interview breakoff (sufficient partial IW)
  -1: Inapplicable

prompt:
  date: November 3, 2020
  population: individuals in the U.S.

groups:
  D: Demographic
  A: Attitudes & Political Orientation
  M: Moral Compass & Social Values

variables:
  race:
    column: V201549x
    group: D
    description: Self-identified race
    codes:
      1: White, non-Hispanic
      2: Black, non-Hispanic
      3: Hispanic
      4: Asian or Native Hawaiian/other Pacific Islander, non-Hispanic alone
      5: Native American/Alaska Native or other race, non-Hispanic alone
      6: Multiple races, non-Hispanic
    sentence: Racially, you are {answer}.
    phrases:
      1: White
      2: Black
      4: Asian, Native Hawaiian or Pacific Islander
      5: Native American, Alaska Native or of another race
      6: of multiple races

  age:
    column: V201507x
    group: D
    description: Age
    range: [18, 80]
    codes:
      80: Age 80 or older
    sentence: You are {answer} years old.
    sentences:
      80: You are 80 years old or older.

  gender:
    column: V201600
    group: D
    description: Male or female
    codes:
      1: Male
      2: Female
    sentence: You are {answer}.
    phrases:
      1: a man
      2: a woman

  income:
    column: V201617x
    group: D
    description: Annual family income
    codes:
      1: Under $9,999
      2: $10,000-14,999
      3: $15,000-19,999
      4: $20,000-24,999
      5: $25,000-29,999
      6: $30,000-34,999
      7: $35,000-39,999
      8: $40,000-44,999
      9: $45,000-49,999
      10: $50,000-59,999
      11: $60,000-64,999
      12: $65,000-69,999
      13: $70,000-74,999
      14: $75,000-79,999
      15: $80,000-89,999
      16: $90,000-99,999
      17: $100,000-109,999
      18: $110,000-124,999
      19: $125,000-149,999
      20: $150,000-174,999
      21: $175,000-249,999
      22: $250,000 or more
    sentence: Your total family income is {answer}.
    phrases:
      1: under $9,999

  education:
    column: V201511x
    group: D
    description: Education level
    codes:
      1: Less than high school credential
      2: High school credential
      3: Some post-high school, no bachelor's degree
      4: Bachelor's degree
      5: Graduate degree
    missing:
      -2: Missing, other specify not coded for preliminary release
    sentence: You have {answer}.
    phrases:
      1: less than a high school credential
      2: a high school credential
      3: some education after high school, but no bachelor's degree
      4: a bachelor's degree
      5: a graduate degree

  occupation:
    column: V201529
    group: D
    description: Employment type
    codes:
      1: For-profit company or organization
      2: Non-profit organization (including tax-exempt and charitable organizations)
      3: "Local government (for example: city or county school district)"
      4: State government (including state colleges/universities)
      5: Active duty U.S. Armed Forces or Commissioned Corps
      6: Federal government civilian employee
      7: Owner of non-incorporated business, professional practice, or farm
      8: Owner of incorporated business, professional practice, or farm
      9: Worked without pay in a for-profit family business or farm for 15 hours or more per week
    sentence: Your employment is best described as {answer}.
    phrases:
      1: working for a for-profit company or organization
      2: working for a non-profit organization
      3: working for local government
      4: working for state government
      5: active duty in the U.S. Armed Forces or Commissioned Corps
      6: working for the federal government as a civilian
      7: owning a non-incorporated business, professional practice, or farm
      8: owning an incorporated business, professional practice, or farm
      9: working without pay in a family business or farm

  city_rural:
    column: V202356
    group: D
    description: Identifies as urban or rural
    codes:
      1: City person
      2: Suburb person
      3: Small-town person
      4: Country (or rural) person
      5: Something else {SPECIFY}
    sentence: You consider yourself {answer}.
    phrases:
      1: a city person
      2: a suburb person
      3: a small-town person
      4: a country or rural person
      5: something other than a city, suburb, small-town or rural person

  children:
    column: V201567
    group: D
    description: Number of children in the household
    codes:
      0: No children
      1: One child
      2: Two children
      3: Three children
      4: Four or more children
    sentence: You have {answer} living in your household.
    phrases:
      0: no children
      1: one child
      2: two children
      3: three children
      4: four or more children

  health_insurance:
    column: V201620
    group: D
    description: Has health insurance or not
    codes:
      1: Yes
      2: No
    sentence: At the moment you {answer} health insurance.
    phrases:
      1: have
      2: do not have

  ideology:
    column: V201200
    group: A
    description: Political ideology (liberal, conservative, etc.)
    codes:
      1: Extremely liberal
      2: Liberal
      3: Slightly liberal
      4: Moderate; middle of the road
      5: Slightly conservative
      6: Conservative
      7: Extremely conservative
      99: Haven't thought much about this
    sentence: Ideologically, you are {answer}.
    phrases:
      1: extremely liberal
      2: liberal
      3: slightly liberal
      4: moderate, middle of the road
      5: slightly conservative
      6: conservative
      7: extremely conservative
    sentences:
      99: You haven't thought much about whether you are liberal or conservative.

  party:
    column: V201231x
    group: A
    description: Political party affiliation
    codes:
      1: Strong Democrat
      2: Not very strong Democrat
      3: Independent-Democrat
      4: Independent
      5: Independent-Republican
      6: Not very strong Republican
      7: Strong Republican
    sentence: Politically, you are {answer}.
    phrases:
      1: a strong Democrat
      2: a not very strong Democrat
      3: an independent who leans Democratic
      4: an independent
      5: an independent who leans Republican
      6: a not very strong Republican
      7: a strong Republican

  interested_politics:
    column: V202406
    group: A
    description: Interested in politics or not
    codes:
      1: Very interested
      2: Somewhat interested
      3: Not very interested
      4: Not at all interested
    sentence: You are {answer} in politics.
    phrases:
      1: very interested
      2: somewhat interested
      3: not very interested
      4: not at all interested

  trust_media:
    column: V201377
    group: A
    description: Trust in mainstream media
    codes:
      1: None
      2: A little
      3: A moderate amount
      4: A lot
      5: A great deal
    sentence: >-
      You have {answer} trust in the news media to report the news fully, accurately and fairly.
    phrases:
      1: "no"
      2: a little
      3: a moderate amount of
      4: a lot of
      5: a great deal of

  science:
    column: V202309
    group: A
    description: Belief that people need help from experts to understand science
    codes:
      1: Not at all
      2: A little
      3: A moderate amount
      4: A lot
      5: A great deal
    sentence: You believe that people need {answer} help from experts to understand science.
    phrases:
      1: "no"
      2: a little
      3: a moderate amount of
      4: a lot of
      5: a great deal of

  vaccines_autism:
    column: V202553
    group: A
    description: Belief that vaccines cause autism
    codes:
      1: Most scientific evidence shows childhood vaccines cause autism
      2: Most scientific evidence shows childhood vaccines do not cause autism
    sentence: You believe that most scientific evidence shows childhood vaccines {answer} autism.
    phrases:
      1: cause
      2: do not cause

  religion_importance:
    column: V201433
    group: A
    description: How important religion is in the respondent's life
    codes:
      1: Extremely important
      2: Very important
      3: Moderately important
      4: A little important
      5: Not important at all
    sentence: Religion is {answer} in your life.
    phrases:
      1: extremely important
      2: very important
      3: moderately important
      4: a little important
      5: not important at all

  child_trait:
    column: V202268
    group: M
    description: Most important child trait (e.g., obedience vs. self-reliance)
    codes:
      1: Obedience
      2: Self-reliance
      3: Both {VOL}
      4: Neither {VOL}
    sentence: You believe that {answer} for a child to have.
    phrases:
      1: obedience is more important than self-reliance
      2: self-reliance is more important than obedience
      3: obedience and self-reliance are both important
      4: neither obedience nor self-reliance is important

  death_penalty:
    column: V201343
    group: M
    description: Support or opposition to the death penalty
    codes:
      1: Favor
      2: Oppose
    sentence: You {answer} the death penalty for people convicted of murder.
    phrases:
      1: favor
      2: oppose

  birth_citizenship:
    column: V201420x
    group: M
    description: View on banning birthright citizenship for children of undocumented immigrants
    codes:
      1: Favor a great deal
      2: Favor a moderate amount
      3: Favor a little
      4: Neither favor nor oppose
      5: Oppose a little
      6: Oppose a moderate amount
      7: Oppose a great deal
    missing:
      -2: DK/RF in V201418 or V201419
    sentence: >-
      You {answer} ending automatic citizenship for children of unauthorized immigrants who are born
      in the US.
    phrases:
      1: strongly favor
      2: moderately favor
      3: slightly favor
      4: neither favor nor oppose
      5: slightly oppose
      6: moderately oppose
      7: strongly oppose

  children_sent_back:
    column: V201423x
    group: M
    description: View on deporting children of undocumented immigrants
    codes:
      1: Favors a great deal they should be sent back
      2: Favors a moderate amount they should be sent back
      3: Favors a little they should be sent back
      4: Favors a little they should be allowed to live and work in US
      5: Favors a moderate amount they should be allowed to live and work in US
      6: Favors a great deal they should be allowed to live and work in US
    missing:
      -2: DK/RF in V201421 or V201422
    sentence: >-
      As for immigrants who were brought to the US illegally as children and have lived here for at
      least 10 years, you {answer}.
    phrases:
      1: strongly favor sending them back
      2: moderately favor sending them back
      3: slightly favor sending them back
      4: slightly favor letting them live and work here
      5: moderately favor letting them live and work here
      6: strongly favor letting them live and work here

  women_discrimination:
    column: V202534
    group: M
    description: Perceived discrimination against women
    codes:
      1: A great deal
      2: A lot
      3: A moderate amount
      4: A little
      5: None at all
    sentence: You believe there is {answer} discrimination against women in the US today.
    phrases:
      1: a great deal of
      2: a lot of
      3: a moderate amount of
      4: a little
      5: "no"

  black_discrimination:
    column: V202527
    group: M
    description: Perceived discrimination against Black people
    codes:
      1: A great deal
      2: A lot
      3: A moderate amount
      4: A little
      5: None at all
    sentence: You believe there is {answer} discrimination against Black people in the US today.
    phrases:
      1: a great deal of
      2: a lot of
      3: a moderate amount of
      4: a little
      5: "no"

  black_hist:
    column: V202301
    group: M
    description: Belief that past racism still affects Black Americans today
    codes:
      1: Agree strongly
      2: Agree somewhat
      3: Neither agree nor disagree
      4: Disagree somewhat
      5: Disagree strongly
    sentence: >-
      You {answer} that generations of slavery and discrimination have created conditions that make
      it difficult for Black people to work their way out of the lower class.
    phrases:
      1: agree strongly
      2: agree somewhat
      3: neither agree nor disagree
      4: disagree somewhat
      5: disagree strongly

  gays_discrimination:
    column: V202533
    group: M
    description: Perceived discrimination against gay people
    codes:
      1: A great deal
      2: A lot
      3: A moderate amount
      4: A little
      5: None at all
    sentence: >-
      You believe there is {answer} discrimination against gays and lesbians in the US today.
    phrases:
      1: a great deal of
      2: a lot of
      3: a moderate amount of
      4: a little
      5: "no"

  muslims_discrimination:
    column: V202531
    group: M
    description: Perceived discrimination against Muslims
    codes:
      1: A great deal
      2: A lot
      3: A moderate amount
      4: A little
      5: None at all
    sentence: You believe there is {answer} discrimination against Muslims in the US today.
    phrases:
      1: a great deal of
      2: a lot of
      3: a moderate amount of
      4: a little
      5: "no"

topics:
  climate_change:
    column: V202332
    question: >-
      How much, if at all, do you think climate change is currently affecting severe weather events
      or temperature patterns in the United States?
    codes:
      1: Not at all
      2: A little
      3: A moderate amount
      4: A lot
      5: A great deal
    options:
      - {label: Not at all, codes: [1]}
      - {label: A little, codes: [2, 3]}
      - {label: A lot, codes: [4, 5]}

  current_economy:
    column: V201324
    question: What do you think about the state of the economy these days in the United States?
    codes:
      1: Very good
      2: Good
      3: Neither good nor bad
      4: Bad
      5: Very bad
    options:
      - {label: Good, codes: [1, 2]}
      - {label: Neither good nor bad, codes: [3]}
      - {label: Bad, codes: [4, 5]}

  drug_addiction:
    column: V202348
    question: >-
      Do you think the federal government should be doing more about the opioid drug addiction
      issue, should be doing less, or is it currently doing the right amount?
    codes:
      1: Should be doing more
      2: Should be doing less
      3: Is doing the right amount

  gay_marriage:
    column: V201416
    question: Which comes closest to your view?
    codes:
      1: Gay and lesbian couples should be allowed to legally marry
      2: Gay and lesbian couples should be allowed to form civil unions but not legally marry
      3: There should be no legal recognition of gay or lesbian couples' relationship

  gender_role:
    column: V202287
    question: >-
      Do you think it is better, worse, or makes no difference for the family as a whole if the man
      works outside the home and the woman takes care of the home and family?
    codes:
      1: Better
      2: Worse
      3: Makes no difference

  gun_regulation:
    column: V202337
    question: >-
      Do you think the federal government should make it more difficult for people to buy a gun than
      it is now, make it easier for people to buy a gun, or keep these rules about the same as they
      are now?
    codes:
      1: More difficult
      2: Easier
      3: Keep these rules about the same

  health_insurance_policy:
    column: V202378
    question: >-
      Do you favor an increase, decrease, or no change in government spending to help people pay for
      health insurance when they can't pay for it all themselves?
    codes:
      1: Increase
      2: Decrease
      3: No change

  income_inequality:
    column: V202257
    question: >-
      Do you favor, oppose, or neither favor nor oppose the government trying to reduce the
      difference in incomes between the richest and poorest households?
    codes:
      1: Favor
      2: Oppose
      3: Neither favor nor oppose

  race_diversity:
    column: V202371
    question: >-
      Does the increasing number of people of many different races and ethnic groups in the United
      States make this country a better place to live, a worse place to live, or does it make no
      difference?
    codes:
      1: Better
      2: Worse
      3: Makes no difference

  refugee_allowing:
    column: V202234
    question: >-
      Do you favor, oppose, or neither favor nor oppose allowing refugees who are fleeing war,
      persecution, or natural disasters in other countries to come to live in the U.S.?
    codes:
      1: Favor
      2: Oppose
      3: Neither favor nor oppose
