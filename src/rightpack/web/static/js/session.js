const ROLES = ["operator", "pharmacist", "admin"];

export const session = { person: null, accounts: true };

export const may = (role) => ROLES.indexOf(session.person?.role) >= ROLES.indexOf(role);
export const roleChoices = ROLES.map((role) => [role, role]);
