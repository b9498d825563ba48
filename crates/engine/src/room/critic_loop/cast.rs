//! A loop's settings against its cast: the rubric that critics need, and the members whom parts and lenses name.

use std::mem;

use crate::{
    Code, Refusal, Role,
    room::run::Run,
    settings::{LoopSettings, PatternSettings, bad_setting, missing_rubric},
};

/// The settings with names spelled as their members spell them. What `before` already had stands, although its members
/// may have gone since.
pub(in crate::room) fn fit_to_cast(
    run: &Run,
    settings: &LoopSettings,
    before: Option<&PatternSettings>,
) -> Result<LoopSettings, Refusal> {
    let (members, mut settings) = (&run.members, settings.clone());
    let before = if let Some(PatternSettings::Loop(before)) = before { Some(before) } else { None };
    if settings.lacks_rubric() && members.holding(Role::Critic).next().is_some() {
        return Err(missing_rubric());
    }
    if before.is_none_or(|before| before.parts != settings.parts) {
        for part in &mut settings.parts {
            // A later run may name any member, since more creators can be cast only once there are parts.
            let creator = members.named(part.creator.as_str()).ok();
            let creator = creator.filter(|member| member.is(Role::Creator) || run.number > 0).ok_or_else(|| {
                let why = format!("The part {} has no creator: {:.60} is not one here.", part.name, part.creator);
                bad_setting("parts", why).hint("Name a member who has the role creator.")
            })?;
            part.creator = creator.name.clone();
        }
    }
    if before.is_none_or(|before| before.guidance.lenses != settings.guidance.lenses) {
        let lenses = mem::take(&mut settings.guidance.lenses).into_iter().map(|(critic, lens)| {
            let critic = members.named(critic.as_str());
            critic
                .map(|critic| (critic.name.clone(), lens))
                .map_err(|refusal| Refusal { code: Code::BadSettings, ..refusal }.field("lenses"))
        });
        settings.guidance.lenses = lenses.collect::<Result<_, _>>()?;
    }
    Ok(settings)
}
